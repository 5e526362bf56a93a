-- The pricing workload written directly for DuckDB: the priorities become the order of one CASE.
-- Every flagged order is in order.csv. Run it in the workload's folder; it writes out.txt.
COPY (
    SELECT 'discount(' || id || ', ' || CASE
        WHEN id IN (SELECT id FROM read_csv('late.csv', header = true) UNION ALL SELECT id FROM read_csv('clearance.csv', header = true)) THEN 0
        WHEN id IN (SELECT id FROM read_csv('employee.csv', header = true)) THEN 25
        WHEN tier = 'platinum' AND total >= 1000 THEN 20
        WHEN tier = 'platinum' THEN 15
        WHEN tier = 'gold' THEN 10
        WHEN total >= 1000 THEN 8
        WHEN years >= 5 THEN 5
        WHEN id IN (SELECT id FROM read_csv('holiday.csv', header = true)) THEN 3
        ELSE 0
    END || ').'
    FROM read_csv('order.csv', header = true)
    ORDER BY id
) TO 'out.txt' (FORMAT csv, HEADER false, QUOTE '');
