import { z } from "zod";
import { malformed, parseJson } from "../../core/codec/byte-reader.ts";
import type { FollowTarget } from "../../core/protocol/client-message.ts";
import { isDeeperThan, MOST_DEPTH } from "../admission/handshake.ts";
import type { Operation } from "./json-patch.ts";

const count = z.int().min(0);

const player = z.union([z.string(), z.number(), z.null()]);

const hello = z.strictObject({
  type: z.literal("hello"),
  game: z.string().optional(),
  room: z.string().optional(),
  find: z.unknown().optional(),
  create: z.boolean().optional(),
  options: z.unknown().optional(),
  spectate: z.boolean().optional(),
  follow: player.optional(),
  token: z.string().optional(),
  secret: z.string().min(16).optional(),
  roomId: z.string().optional(),
  placed: z.boolean().optional(),
  instance: z.string().min(1).max(64).optional(),
  seq: count.optional(),
  sentTick: count.optional(),
  lastEventId: z
    .string()
    .regex(/^\d{1,15}\.\d{1,15}\.\d{1,9}$/, "Expected the `id` of an event")
    .optional(),
});

const clientMessage = z.discriminatedUnion("type", [
  hello,
  z.strictObject({
    type: z.literal("input"),
    data: z.unknown().optional(),
    seenTick: z.number().min(0).optional(),
  }),
  z.strictObject({
    type: z.literal("event"),
    data: z.unknown().optional(),
    seenTick: z.number().min(0).optional(),
    seq: count.optional(),
  }),
  z.strictObject({ type: z.literal("follow"), player }),
  z.strictObject({ type: z.literal("leave") }),
]);

export type JsonHello = z.infer<typeof hello>;
export type JsonClientMessage = z.infer<typeof clientMessage>;

export type JsonServerMessage =
  | {
      readonly type: "welcome";
      readonly id: string;
      readonly game?: string;
      readonly room?: string;
      readonly roomId?: string;
      readonly slot?: number;
      readonly following?: string | number;
      readonly tickRate: number;
      readonly serverNow: number;
      readonly tick: number;
      readonly state: unknown;
    }
  | { readonly type: "patch"; readonly tick: number; readonly ops: readonly Operation[] }
  | { readonly type: "event"; readonly tick: number; readonly id: string; readonly data: unknown }
  | {
      readonly type: "redirect";
      readonly url: string;
      readonly game?: string;
      readonly room?: string;
      readonly roomId?: string;
    }
  | { readonly type: "follow"; readonly player: FollowTarget; readonly isGranted: boolean }
  | { readonly type: "ack"; readonly seq: number }
  | { readonly type: "rejected"; readonly data: unknown }
  | {
      readonly type: "waiting";
      readonly waitedMs: number;
      readonly players: number;
      readonly missing: number;
    }
  | {
      readonly type: "error";
      readonly code: string;
      readonly message: string;
      readonly retryAfterMs?: number;
      readonly result?: unknown;
    };

/** Throws `"malformed"`, naming the field. */
export function readMessage(text: string): JsonClientMessage {
  const value = parseJson(text);
  if (isDeeperThan(value, MOST_DEPTH)) throw malformed(`a message nested more than ${MOST_DEPTH} deep`);
  const { data, error } = clientMessage.safeParse(value);
  if (data) return data;
  const [{ path, message }] = error.issues;
  throw malformed(`${path.length > 0 ? `\`${path.join(".")}\`` : "the message"}: ${message.slice(0, 200)}`);
}
