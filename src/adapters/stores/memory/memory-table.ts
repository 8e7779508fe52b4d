import {
  type Condition,
  isCondition,
  TABLES,
  type Table,
  type TableName,
  type Value,
  type Where,
} from "../tables/tables.ts";
import { ColumnIndex } from "./column-index.ts";

type Row = Readonly<Record<string, Value>>;

/** A row is replaced and never changed, so a copy of `rows` is a copy of the table. */
export interface TableContents {
  readonly rows: Map<string, Row>;
  lastSerial: number;
}

/** A table in a `Map`. A column gets an index when a query first starts with it. */
export class MemoryTable implements Table<Row> {
  readonly #name: TableName;
  readonly #contents: TableContents;
  readonly #indexes = new Map<string, ColumnIndex<Row>>();

  constructor(name: TableName, contents: TableContents) {
    this.#name = name;
    this.#contents = contents;
  }

  find(where: Where<Row>, orderBy?: string, limit = Infinity): Row[] {
    const wants = Object.entries(where);
    const found: Row[] = [];
    for (const row of this.#candidates(wants.at(0))) {
      if (wants.every(([column, wanted]) => matches(row[column], wanted))) found.push(row);
      if (!orderBy && found.length >= limit) break;
    }
    return orderBy ? found.sort((a, b) => Number(a[orderBy]) - Number(b[orderBy])).slice(0, limit) : found;
  }

  countBy(column: string, where: Where<Row>): Map<Value, number> {
    const counts = new Map<Value, number>();
    for (const row of this.find(where)) counts.set(row[column], (counts.get(row[column]) ?? 0) + 1);
    return counts;
  }

  put(row: Row): void {
    const { serial } = TABLES[this.#name];
    this.#set(serial ? { ...row, [serial]: ++this.#contents.lastSerial } : row);
  }

  update(where: Where<Row>, changes: Partial<Row>): void {
    for (const row of this.find(where)) this.#set({ ...row, ...changes } as Row);
  }

  delete(where: Where<Row>): void {
    for (const row of this.find(where)) this.#remove(this.#keyOf(row));
  }

  #candidates([column, wanted]: [string?, (Value | Condition)?] = []): Iterable<Row> {
    const values = isCondition(wanted) ? wanted.oneOf : [wanted as Value];
    const atMost = isCondition(wanted) && typeof wanted.atMost === "number" ? wanted.atMost : undefined;
    if (column === undefined || (!values && atMost === undefined)) return this.#contents.rows.values();
    const index = this.#indexOf(column);
    const found = values ?? index.numbersUpTo(atMost as number);
    return found.length === 1
      ? index.rowsWith(found[0])
      : found.flatMap((value) => [...index.rowsWith(value)]);
  }

  #indexOf(column: string): ColumnIndex<Row> {
    let index = this.#indexes.get(column);
    if (index) return index;
    index = new ColumnIndex();
    this.#indexes.set(column, index);
    for (const row of this.#contents.rows.values()) index.add(row[column], row);
    return index;
  }

  #set(row: Row): void {
    const key = this.#keyOf(row);
    this.#remove(key);
    this.#contents.rows.set(key, row);
    for (const [column, index] of this.#indexes) index.add(row[column], row);
  }

  #remove(key: string): void {
    const row = this.#contents.rows.get(key);
    if (!row) return;
    this.#contents.rows.delete(key);
    for (const [column, index] of this.#indexes) index.delete(row[column], row);
  }

  #keyOf(row: Row): string {
    return JSON.stringify(TABLES[this.#name].key.map((column) => row[column]));
  }
}

function matches(value: Value, wanted: Value | Condition | undefined): boolean {
  if (!isCondition(wanted)) return value === wanted;
  const { above, atMost, oneOf, noneOf } = wanted;
  if (value === null) return noneOf !== undefined;
  return (
    (above === undefined || value > above) &&
    (atMost === undefined || value <= atMost) &&
    (oneOf?.includes(value) ?? true) &&
    !noneOf?.includes(value)
  );
}
