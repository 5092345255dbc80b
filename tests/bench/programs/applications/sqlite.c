/* SQLite on a database in memory: inserts, indexes, joins, sorting and updates. */
#include "bench.h"

#include <sqlite3.h>
#include <string.h>

static const char workload[] =
    "CREATE TABLE item(id INTEGER PRIMARY KEY, kind INTEGER, price INTEGER, name TEXT);"
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)"
    "  INSERT INTO item SELECT i, i * 7919 % 1000, i * 104729 % 99991,"
    "    printf('item %x of %d', i * 2654435761 % 1000003, i % 97) FROM n;"
    "CREATE INDEX by_kind ON item(kind, price);"
    "CREATE INDEX by_name ON item(name);"
    "SELECT count(*), sum(a.price - b.price) FROM item a JOIN item b ON b.id = a.price;"
    "SELECT kind, avg(price), max(name) FROM item GROUP BY kind ORDER BY 2 DESC LIMIT 5;"
    "SELECT count(*) FROM item WHERE name LIKE '%a%f of 1%';"
    "UPDATE item SET price = price * 3 % 5000, name = upper(name) WHERE id % 3 = 0;"
    "DELETE FROM item WHERE price % 7 = 0;"
    "SELECT sum(r * price % 1000) FROM"
    "  (SELECT price, rank() OVER (PARTITION BY kind ORDER BY price) r FROM item);"
    "SELECT name FROM item ORDER BY substr(name, 7), id LIMIT 3 OFFSET 40000;";

static const char training_workload[] =
    "CREATE TABLE event(at INTEGER PRIMARY KEY, host TEXT, code INTEGER, bytes INTEGER);"
    "CREATE INDEX by_host ON event(host, code);"
    "WITH RECURSIVE t(s) AS (SELECT 0 UNION ALL SELECT s + 3 FROM t WHERE s < 90000)"
    "  INSERT INTO event SELECT s, printf('%x.example', s * 31 % 4001), s % 7, s * s % 65521 FROM "
    "t;"
    "CREATE INDEX by_size ON event(bytes);"
    "SELECT host, sum(bytes) FROM event WHERE host LIKE '%e.%' GROUP BY 1 ORDER BY 2 LIMIT 3;"
    "SELECT max(b.host) FROM event a, event b WHERE b.at = a.bytes AND a.code < 5;"
    "UPDATE event SET bytes = bytes / 2, host = lower(host) WHERE code IN (1, 4);"
    "SELECT max(n) FROM (SELECT count(*) OVER (PARTITION BY code ORDER BY bytes) n FROM event);"
    "DELETE FROM event WHERE bytes < 9000;";

static int no_randomness(sqlite3_vfs *vfs, int size, char *bytes) {
    (void)vfs;
    memset(bytes, 0, (size_t)size);
    return size;
}

/* A database in memory opens no file, so the operating system layer is all but empty. */
int sqlite3_os_init(void) {
    static sqlite3_vfs vfs = {
        .iVersion = 1, .mxPathname = 256, .zName = "none", .xRandomness = no_randomness};
    return sqlite3_vfs_register(&vfs, 1);
}

int sqlite3_os_end(void) {
    return SQLITE_OK;
}

static int print_row(void *context, int count, char **values, char **names) {
    (void)context;
    (void)names;
    for (int i = 0; i < count; i++)
        printf("%s%c", values[i], i + 1 < count ? '|' : '\n');
    return 0;
}

int main(int argc, char **argv) {
    bool training = is_training(argc, argv);
    sqlite3 *database = NULL;
    require(sqlite3_open(":memory:", &database) == SQLITE_OK, "open");
    int status =
        sqlite3_exec(database, training ? training_workload : workload, print_row, NULL, NULL);
    require(status == SQLITE_OK, sqlite3_errmsg(database));
    return sqlite3_close(database);
}
