import type { ReactElement } from "react";
import type { EntityTable, StateQuery } from "../api.ts";
import { IconButton } from "./icon.tsx";

export interface EntitiesProps {
  readonly table: EntityTable;
  readonly component: string | undefined;
  onFilter(filter: Pick<StateQuery, "component" | "firstEntity">): void;
}

export function Entities({ table, component, onFilter }: EntitiesProps): ReactElement {
  const { components, aliveCount, matchCount, first, pageSize, columns, rows } = table;
  const fields = columns.flatMap((column) =>
    column.fields.map((name, index) => ({
      name,
      path: `${column.component}.${name}`,
      edge: index === 0 ? "edge" : undefined,
    })),
  );
  const turn = (pages: number): void =>
    onFilter({ component, firstEntity: Math.max(0, first + pages * pageSize) });
  return (
    <section className="entities" aria-label="Entities">
      <h2>
        Entities{" "}
        <small>{matchCount > pageSize && `${first + 1} to ${first + rows.length} of ${matchCount}`}</small>
        {matchCount > pageSize && (
          <>
            <IconButton
              icon="back"
              label="Previous entities"
              disabled={first === 0}
              onClick={() => turn(-1)}
            />
            <IconButton
              icon="forward"
              label="Next entities"
              disabled={first + pageSize >= matchCount}
              onClick={() => turn(1)}
            />
          </>
        )}
      </h2>
      <div className="chips">
        {[{ name: undefined, count: aliveCount }, ...components].map(({ name, count }) => (
          <button
            type="button"
            key={name ?? ""}
            aria-pressed={name === component}
            onClick={() => onFilter({ component: name })}
          >
            {name ?? "All"} <small>{count}</small>
          </button>
        ))}
      </div>
      <div className="wide">
        <table>
          <thead>
            <tr>
              <th rowSpan={2}>id</th>
              {columns.map((column) => (
                <th key={column.component} colSpan={column.fields.length} className="edge component">
                  {column.component}
                </th>
              ))}
            </tr>
            <tr>
              {fields.map(({ name, path, edge }) => (
                <th key={path} className={edge}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ id, cells }) => (
              <tr key={id}>
                <th>{id}</th>
                {fields.map(({ path, edge = "" }, index) => {
                  const recorded = cells[index]?.recorded;
                  return (
                    <td key={path} className={recorded === undefined ? edge : `${edge} differs`}>
                      {cells[index]?.text}
                      {recorded !== undefined && <del title="As it was recorded">{recorded}</del>}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
