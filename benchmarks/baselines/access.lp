% The access workload written directly in ASP: each exception is a negated condition.
neg_can(User, Folder) :- denied(User, Folder).
neg_can(User, Folder) :- locked(Folder), parent(Folder, Above), can(User, Above), not granted(User, Folder).
can(User, Folder) :- granted(User, Folder), not denied(User, Folder).
can(User, Folder) :- can(User, Above), parent(Folder, Above), not locked(Folder), not denied(User, Folder).

#show can/2.
#show neg_can/2.
