-- A database of format 1, as `serve --db` wrote it.
PRAGMA application_id = 1668445299;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE facts (
    ontology TEXT, layer TEXT, owner TEXT, fact TEXT,
    PRIMARY KEY (ontology, layer, owner, fact)
) WITHOUT ROWID;
INSERT INTO "facts" VALUES('','admin','','rate(7).');
INSERT INTO "facts" VALUES('','private','ann','secret(1/3).');
INSERT INTO "facts" VALUES('','shared','','bird(pip).');
INSERT INTO "facts" VALUES('','shared','','bird(tux).');
INSERT INTO "facts" VALUES('','shared','','neg caged(pip).');
INSERT INTO "facts" VALUES('','shared','','penguin(tux).');
INSERT INTO "facts" VALUES('shop','shared','','price("crème", 19.9, 2027-01-31).');
CREATE TABLE held (number INTEGER PRIMARY KEY, owner TEXT NOT NULL, encoding TEXT NOT NULL, message TEXT NOT NULL);
INSERT INTO "held" VALUES(1,'bo','kqml','(tell :sender ann :receiver bo :in-reply-to n :content (news "crème"))');
CREATE TABLE proposals (
    owner TEXT, ontology TEXT, conversation TEXT, terms TEXT NOT NULL, encoding TEXT NOT NULL, message TEXT NOT NULL,
    PRIMARY KEY (owner, ontology, conversation)
);
INSERT INTO "proposals" VALUES('bo','bids','c2','price(o1, 5)','fipa','(cfp :sender bo :receiver courteous :language clp :ontology bids :conversation-id c2 :content "order(o1)")');
CREATE TABLE statements (
    ontology TEXT, layer TEXT, owner TEXT, author TEXT, statement TEXT,
    PRIMARY KEY (ontology, layer, owner, author, statement)
) WITHOUT ROWID;
INSERT INTO "statements" VALUES('','shared','','ann','<birds> flies(?X) <- bird(?X).');
INSERT INTO "statements" VALUES('','shared','','ann','<penguins> neg flies(?X) <- penguin(?X).');
INSERT INTO "statements" VALUES('','shared','','ann','define twice(?x) = 2 * ?x.');
INSERT INTO "statements" VALUES('','shared','','ann','mutex flies(?X) and caged(?X).');
INSERT INTO "statements" VALUES('','shared','','ann','priority penguins > birds.');
CREATE TABLE subscriptions (
    number INTEGER PRIMARY KEY, owner TEXT NOT NULL, encoding TEXT NOT NULL, message TEXT NOT NULL
);
INSERT INTO "subscriptions" VALUES(1,'max','kqml','(subscribe :sender max :receiver courteous :reply-with s :content (flies ?x))');
INSERT INTO "subscriptions" VALUES(2,'root','fipa','(subscribe :sender root :receiver courteous :language fipa-sl :conversation-id c1 :content "((all ?x (rate ?x)))")');
INSERT INTO "subscriptions" VALUES(3,'bo','kqml','(subscribe :sender bo :receiver courteous :reply-with n :content (news ?x))');
CREATE INDEX held_by_owner ON held (owner);
COMMIT;
