import { isCondition, TABLES, type Table, type TableName, type Value, type Where } from "../tables/tables.ts";
import type { SqliteConnection } from "./sqlite-connection.ts";

type Row = Readonly<Record<string, Value>>;

/** A table of the journal file. Names of columns come from the rules alone, and every value is bound. */
export class SqliteTable implements Table<Row> {
  readonly #name: TableName;
  readonly #sql: SqliteConnection;

  constructor(name: TableName, sql: SqliteConnection) {
    this.#name = name;
    this.#sql = sql;
  }

  find(where: Where<Row>, orderBy?: string, limit = -1): Row[] {
    const [test, values] = clause(where);
    const columns = TABLES[this.#name].serial === "rowid" ? "rowid, *" : "*";
    const order = orderBy ? `ORDER BY ${orderBy}` : "";
    return this.#sql.all(`SELECT ${columns} FROM ${this.#name} ${test} ${order} LIMIT ${limit}`, ...values);
  }

  countBy(column: string, where: Where<Row>): Map<Value, number> {
    const [test, values] = clause(where);
    const rows = this.#sql.all<{ value: Value; count: number }>(
      `SELECT ${column} AS value, count(*) AS count FROM ${this.#name} ${test} GROUP BY 1`,
      ...values,
    );
    return new Map(rows.map(({ value, count }) => [value, count]));
  }

  put(row: Row): void {
    const columns = Object.keys(row);
    const query = `REPLACE INTO ${this.#name} (${columns}) VALUES (${columns.map(() => "?")})`;
    this.#sql.run(query, ...Object.values(row));
  }

  update(where: Where<Row>, changes: Partial<Row>): void {
    const [test, values] = clause(where);
    const settings = Object.keys(changes).map((column) => `${column} = ?`);
    this.#sql.run(`UPDATE ${this.#name} SET ${settings} ${test}`, ...Object.values(changes), ...values);
  }

  delete(where: Where<Row>): void {
    const [test, values] = clause(where);
    this.#sql.run(`DELETE FROM ${this.#name} ${test}`, ...values);
  }
}

function clause(where: Where<Row>): [sql: string, values: unknown[]] {
  const tests: string[] = [];
  const values: unknown[] = [];
  const add = (test: string, value: unknown): void => {
    if (value === undefined) return;
    tests.push(test);
    values.push(Array.isArray(value) ? JSON.stringify(value) : value);
  };
  for (const [name, wanted] of Object.entries(where)) {
    if (wanted === null) tests.push(`${name} IS NULL`);
    else if (!isCondition(wanted)) add(`${name} = ?`, wanted ?? null);
    else {
      // A plus sign keeps the planner from choosing this column's index over the first's.
      const column = tests.length === 0 ? name : `+${name}`;
      add(`${column} > ?`, wanted.above);
      add(`${column} <= ?`, wanted.atMost);
      add(`${column} IN (SELECT value FROM json_each(?))`, wanted.oneOf);
      add(`(${column} IN (SELECT value FROM json_each(?))) IS NOT 1`, wanted.noneOf);
    }
  }
  return [tests.length > 0 ? `WHERE ${tests.join(" AND ")}` : "", values];
}
