% An invented heating allowance. Nothing here says what to ask, or when.

lowIncome <- claim_income(?Income) and claim_household(?People) and ?Income <= 14000 + 4000 * ?People.
vulnerable <- (claim_age(?Age) and ?Age >= 67) or claim_disabled(true).

<none> claim_allowance(0).
<basic> claim_allowance(200) <- lowIncome.
<savings> claim_allowance(0) <- claim_savings(?Savings) and ?Savings > 16000.
<frail> claim_allowance(350) <- vulnerable.
<excluded> claim_allowance(0) <- claim_resident(false) or claim_home('care home') or (claim_age(?Age) and ?Age < 18).

priority excluded > frail > savings > basic > none.
