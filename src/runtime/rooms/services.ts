import type { EncoderScratch } from "../../core/codec/tree-encoder.ts";
import type { RecordCodec } from "../../core/journal/record.ts";
import type { Limits } from "../../core/protocol/limits.ts";
import type { ClusterNode } from "../cluster/node.ts";
import type { OutboxDispatcher } from "../cluster/outbox-dispatcher.ts";
import type { Ports } from "../ports.ts";
import type { Scheduler } from "../runner/scheduler.ts";

/** What all of a server's games share. */
export interface Services extends Ports {
  readonly scheduler: Scheduler;
  readonly limits: Limits;
  readonly node: ClusterNode;
  readonly outbox: OutboxDispatcher;
  readonly records: RecordCodec;
  readonly scratch: EncoderScratch;
}
