% Who may read which document. What no rule allows is not allowed.

input staff(name, team, status).
input document(id, team, level).

partOf(payroll, finance).
partOf(finance, company).
partOf(sales, company).
auditor(dana).

within(?Team, ?Team) <- staff(?, ?Team, ?) or document(?, ?Team, ?).
within(?Team, ?Outer) <- within(?Team, ?Inner) and partOf(?Inner, ?Outer).

<team> mayRead(?User, ?Doc) <- staff(?User, ?Team, ?) and within(?Team, ?Owner) and document(?Doc, ?Owner, ?).
<secret> neg mayRead(?User, ?Doc) <- staff(?User, ?, contractor) and document(?Doc, ?, confidential).
<audit> mayRead(?User, ?Doc) <- auditor(?User) and document(?Doc, ?Team, ?) and within(?Team, finance).
<suspended> neg mayRead(?User, ?Doc) <- staff(?User, ?, suspended) and document(?Doc, ?, ?).

priority suspended > audit > secret > team.
