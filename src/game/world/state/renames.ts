import type { Column, Layout } from "../memory/layout.ts";

/** Where each part of an old layout goes in a new one. What is absent has no place there. */
export interface Correspondence {
  /** Component ids, old to new. */
  readonly components: ReadonlyMap<number, number>;
  readonly columns: ReadonlyMap<Column, Column>;
}

/** Matches parts by name, then by the new schema's `renamed`, then by the old one's backwards, which is a rollback. */
export function correspond(from: Layout, to: Layout): Correspondence {
  const renames = [
    ...Object.entries(to.shape.schema.renamed ?? {}),
    ...Object.entries(from.shape.schema.renamed ?? {})
      .filter(([, name]) => !isDropped(name, to))
      .map(([was, name]) => [name, was]),
  ];
  const namesOf = (first: string): string[] => {
    const names = new Set([first]);
    for (const name of names) {
      for (const [was, next] of renames) {
        if (name === was) names.add(next);
        else if (name.startsWith(`${was}.`) && !next.includes(".")) names.add(next + name.slice(was.length));
      }
    }
    return [...names];
  };
  const components = pair(
    from.components.map(({ schema }, id) => [id, namesOf(schema.name)]),
    (_, name) => {
      const id = to.components.findIndex(({ schema }) => schema.name === name);
      return id < 0 ? undefined : id;
    },
  );
  const byPath = new Map(to.columns.map((column) => [column.path, column]));
  const columns = pair(
    from.columns
      .filter((column) => !from.masks.includes(column))
      .map((column) => [column, namesOf(column.path)]),
    ({ owner, componentId }, path) => {
      const column = byPath.get(path);
      const home = componentId < 0 ? componentId : components.get(componentId);
      return column?.owner === owner && column.componentId === home ? column : undefined;
    },
  );
  return { components, columns };
}

/** Whether a schema lets go of the data of a field, or of the struct that it is in. */
export function isDropped(path: string, { shape }: Layout): boolean {
  return shape.schema.dropped?.some((name) => name === path || path.startsWith(`${name}.`)) ?? false;
}

/** Gives each part the place of its first name that has a free one. One that kept its name is served first. */
function pair<Part>(
  parts: readonly (readonly [Part, readonly string[]])[],
  placeOf: (part: Part, name: string) => Part | undefined,
): Map<Part, Part> {
  const places = new Map<Part, Part>();
  const taken = new Set<Part>();
  for (const most of [1, Infinity]) {
    for (const [part, names] of parts) {
      if (places.has(part)) continue;
      const place = names
        .slice(0, most)
        .map((name) => placeOf(part, name))
        .find((place) => place !== undefined && !taken.has(place));
      if (place === undefined) continue;
      places.set(part, place);
      taken.add(place);
    }
  }
  return places;
}
