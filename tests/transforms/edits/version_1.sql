-- A dump of an edits file as release 0.1.0 wrote it.
BEGIN TRANSACTION;
CREATE TABLE claims (id TEXT, language TEXT, holder TEXT, until REAL);
INSERT INTO "claims" VALUES('a','hi','one',9000000000000.0);
CREATE TABLE reviews (number INTEGER PRIMARY KEY, "id" TEXT, "language" TEXT, "source_language" TEXT, "source" TEXT, "before" TEXT, "origin" TEXT, "after" TEXT, "decision" TEXT, "adequacy" INTEGER, "fluency" INTEGER, "seconds" REAL, "keystrokes" INTEGER, "word_edits" INTEGER, "comment" TEXT, "reviewer" TEXT, "queue" TEXT, "made" TEXT);
INSERT INTO "reviews" VALUES(1,'a','hi','en','New','पुराना','machine','नया','edited',2,3,4.5,6,1,NULL,'first','need','2026-12-01T10:00:00+00:00');
INSERT INTO "reviews" VALUES(2,'b','hi','en','New','पुराना','machine','नया','edited',NULL,NULL,NULL,NULL,NULL,NULL,'first','need','2026-12-01T10:00:00+00:00');
INSERT INTO "reviews" VALUES(3,'b','hi','en','New','पुराना','machine','नया','rejected',NULL,NULL,NULL,NULL,NULL,NULL,'second','need','2026-12-01T10:00:00+00:00');
INSERT INTO "reviews" VALUES(4,'b','hi','en','New','पुराना','machine','नया','withdrawn',NULL,NULL,NULL,NULL,NULL,NULL,'second','need','2026-12-01T10:00:00+00:00');
INSERT INTO "reviews" VALUES(5,'c','hi','en','New','पुराना','machine','पुराना','sent',NULL,NULL,NULL,NULL,NULL,NULL,'vendor','need','2026-12-01T10:00:00+00:00');
INSERT INTO "reviews" VALUES(6,'d','hi','en','New','पुराना','machine','पुराना','sent',NULL,NULL,NULL,NULL,NULL,NULL,'vendor','need','2026-12-01T10:00:00+00:00');
INSERT INTO "reviews" VALUES(7,'c','hi','en','New','पुराना','machine','पुराना','accepted',NULL,NULL,NULL,NULL,0,'ठीक है','vendor','need','2026-12-01T10:00:00+00:00');
CREATE INDEX cells ON reviews (id, language);
COMMIT;
PRAGMA application_id = 1164211523;
PRAGMA user_version = 1;
