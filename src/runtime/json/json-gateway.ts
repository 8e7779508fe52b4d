import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { Arrival } from "../admission/identify.ts";
import type { Runtime } from "../runtime.ts";
import { JsonClient } from "./json-client.ts";
import type { JsonLink, JsonListener } from "./json-link.ts";
import { Turns } from "./turns.ts";

/** Serves the JSON protocol. Each socket gets a client of the binary protocol in this process, which plays for it. */
export class JsonGateway {
  readonly #runtime: Runtime;
  readonly #turns: Turns;
  readonly #clients = new Set<JsonClient>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#turns = new Turns(runtime.services.clock);
  }

  /** `accept` hands a link to the runtime's acceptor. The listener's `closed` must be called once. */
  open(
    link: JsonLink,
    arrival: Arrival,
    accept: (link: Link, arrival: Arrival) => LinkListener,
  ): JsonListener {
    const { acceptor, services } = this.#runtime;
    const { clock, random, limits, logger } = services;
    const refusal = acceptor.connect(arrival.address);
    const client = new JsonClient(link, {
      ...{ clock, random, limits, logger, turns: this.#turns },
      accept: (inner) => accept(inner, { ...arrival, isJson: true }),
      onClosed: () => {
        this.#clients.delete(client);
        if (!refusal) acceptor.disconnect(arrival.address);
      },
    });
    this.#clients.add(client);
    if (refusal) client.refuse(refusal);
    return client;
  }

  close(): void {
    for (const client of this.#clients)
      client.refuse(new Refusal("shutting-down", "The server is stopping.", 250));
  }
}
