% All that billing.prod does. A customer is whoever is good or bad at the start.

assume never good(?T) and bad(?T).
assume never set(?T) or priority(?T) or normal(?T).

finally initially (good(?T) or bad(?T)) implies
    set(?T)
    and (priority(?T) iff initially (good(?T) or long(?T)))
    and (normal(?T) iff initially (bad(?T) and not long(?T)))
    and (good(?T) iff initially good(?T))
    and (bad(?T) iff initially bad(?T))
    and (long(?T) iff initially long(?T)).
