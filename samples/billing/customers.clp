good(ann).
bad(bob).
bad(cleo).
long(cleo).
