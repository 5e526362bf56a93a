% Text and lists.

text_of(Value, Text) :- ( atom(Value) -> Text = Value ; Value = '$string'(Text) ).

occurs(Whole, Part, Before, After, Truth) :-
    text_of(Whole, W), text_of(Part, P),
    ( ( P == '' ; sub_atom(W, Before, _, After, P) ) -> Truth = true ; Truth = false ).

starts_with([Whole, Part], Truth) :- occurs(Whole, Part, 0, _, Truth).
ends_with([Whole, Part], Truth) :- occurs(Whole, Part, _, 0, Truth).
has_text([Whole, Part], Truth) :- occurs(Whole, Part, _, _, Truth).

items([Value], Items) :-
    compound(Value), functor_and_arguments(Value, Functor, Items),
    ( Functor == listof -> true ; Functor == setof ).

