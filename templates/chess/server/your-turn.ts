export interface YourTurn {
  /** The same if the call is made again, so that whoever sends the message can drop a repeat. */
  readonly id: string;
  readonly player: string;
  readonly name: string;
  readonly opponent: string | null;
  /** The game's link, from the site's own address. */
  readonly path: string;
}

/** It is the move of a player who is away from a daily game. Send your mail or push message here; throw to be called again. */
export async function onYourTurn(turn: YourTurn): Promise<void> {
  const webhook = process.env.CHESS_WEBHOOK;
  if (!webhook) {
    console.log(`It is ${turn.name}'s turn at /${turn.path}`);
    return;
  }
  const response = await fetch(webhook, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(turn),
    signal: AbortSignal.timeout(10_000),
  });
  if (!response.ok) throw new Error(`CHESS_WEBHOOK answered ${response.status}.`);
}
