import type { Hello } from "../../core/protocol/client-message.ts";
import type { Control, Welcome } from "../../core/protocol/server-packet.ts";

/** More in a row than this is a loop among nodes that disagree. */
const MAX_REDIRECTS = 4;

/** Where a client dials next, and which room it then asks for. */
export class EndpointSelector {
  /** `undefined` is the address that the client was given. */
  url: string | undefined;
  /** What the server has said of its room. */
  known: Partial<Welcome> = {};
  #redirects = 0;
  #turn = 0;

  /** Whether `url` is where a node has sent it. */
  get isRedirected(): boolean {
    return this.#redirects > 0 && this.url !== undefined;
  }

  /** The hello names the room that it was sent to. Once it has been in it, it asks for no other. */
  amend(hello: Hello): Hello {
    const { room, roomId, game, lineage } = this.known;
    if (room === undefined) return hello;
    const [find, placed] = [roomId ? undefined : hello.find, this.isRedirected];
    return { ...hello, game: game ?? hello.game, room, roomId, lineage, find, placed };
  }

  /** Says whether to go. */
  follow({ url = this.url, ...known }: NonNullable<Control["redirect"]>): boolean {
    this.known = { ...this.known, ...known };
    this.url = url;
    return ++this.#redirects <= MAX_REDIRECTS;
  }

  arrive(welcome: Welcome): void {
    this.known = welcome;
    this.#redirects = 0;
    // If this node goes, the first try is at another.
    this.#turn = this.url === undefined ? 0 : -1;
  }

  /** The nodes to try if this one goes. */
  learn(nodes: readonly string[]): void {
    this.known = { ...this.known, nodes };
    this.#turn = 0;
  }

  /** After a failure: the given address and each other known node, in turn. */
  moveOn(): void {
    const choices = [undefined, ...(this.known.nodes ?? [])];
    this.url = choices[++this.#turn % choices.length];
    this.#redirects = 0;
  }
}
