% Aggregates. A group whose aggregate fails gives no row.

reduce(Stratum, Aggregate, Name) :-
    findall(Key-Value, group_of(Stratum, Key, Value), Pairs),
    keysort(Pairs, Sorted),
    reduce_groups(Sorted, Aggregate, Name).

reduce_groups([], _, _).
reduce_groups([Key-Value|Pairs], Aggregate, Name) :-
    same_key(Pairs, Key, Values, Rest),
    ( aggregated(Aggregate, [Value|Values], Result) -> with_last(Key, Result, Row), Atom =.. [Name|Row], asserta(Atom)
    ; true ),
    reduce_groups(Rest, Aggregate, Name).

same_key([Other-Value|Pairs], Key, [Value|Values], Rest) :- Other == Key, !, same_key(Pairs, Key, Values, Rest).
same_key(Rest, _, [], Rest).

with_last([], Last, [Last]).
with_last([Item|Items], Last, [Item|Row]) :- with_last(Items, Last, Row).

counted([], Count, Count).
counted([_|Items], Before, Count) :- After is Before + 1, counted(Items, After, Count).

aggregated(count, Values, Count) :- counted(Values, 0, Count).
aggregated(sum, Values, Sum) :- added(Values, Sum).
aggregated(min, Values, Least) :- least(Values, Least).
aggregated(max, Values, Greatest) :- greatest(Values, Greatest).
aggregated(avg, Values, Mean) :- added(Values, Sum), counted(Values, 0, Count), divided([Sum, Count], Mean).
aggregated(the, [Value|Values], Value) :- \+ (element(Other, Values), Other \== Value).
aggregated(setofall, Values, Set) :- hosted(aggregate, setofall, Values, Set).

