import type { Context } from "hono";
import { z } from "zod";
import { TickworkError } from "../../core/errors.ts";

export async function bodyOf<Body>({ req }: Context, schema: z.ZodType<Body>): Promise<Body> {
  return parse(await req.json().catch(() => undefined), schema);
}

export function queryOf<Query>({ req }: Context, schema: z.ZodType<Query>): Query {
  return parse(req.query(), schema);
}

function parse<Value>(given: unknown, schema: z.ZodType<Value>): Value {
  const { data, error } = schema.safeParse(given);
  if (error) throw new TickworkError("bad-request", z.prettifyError(error));
  return data;
}
