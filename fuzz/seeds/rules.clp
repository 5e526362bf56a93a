o(a, 10). o(b, 2.5). <x> d(?O, 1) <- o(?O, ?T) and ?T * 1.2 >= 9. <y> d(?O, 0) <- o(?O, ?).
mutex d(?O, ?A) and d(?O, ?B) given ?A != ?B. priority x > y.

<p(1)> s and neg t <- naf u or (neg v and w). u <- naf s. overrides(p(?A), p(?B)) <- ?A > ?B.

input t(id, n: number). sensor s(a, b: date) given a. effector e(x: string). documentation "x".

n(1). n(1/3). r(?S, count(? for n(?))) <- ?S = sum(?X for n(?X)) and forall ?Y (n(?Y) implies exists ?Z (?Z = ?Y)).

define f(?X) = if ?X < 1 then 1 else ?X * f(?X - 1). define k = {a, "b"}. define q(?X) <- ?X > 0. p(f(3), k) <- q(2).

/* c */ p('A b', [1, -2], addDays(2027-01-31, 1), concat("x\n", y)) <- member(?X, [f(a)]) and ?X = f(?). % c

MUTEX_HEAD <- a AND CNEG b. MUTEX_GIVEN c. <23> a <-. b() <- FNEG 3(x).
