% Two guesses at what billing.prod does for good customers. Both are wrong.

finally initially good(?T) implies priority(?T).
finally initially (good(?T) and not set(?T)) implies priority(?T).
