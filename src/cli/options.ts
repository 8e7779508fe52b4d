import { type Command, InvalidArgumentError, Option } from "commander";
import { type Config, HEADER_NAME } from "../runtime/config.ts";

export interface ProjectFlags {
  readonly config?: string;
}

export interface ListenFlags extends ProjectFlags {
  readonly port?: number;
  readonly host?: string | true;
  readonly graceMs?: number;
}

export function wholeNumber(most: number, least = 0): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

export function configOption(): Option {
  return new Option("--config <file>", "the config (default: tickwork.config.ts, if there is one)");
}

export function withProjectOptions(command: Command): Command {
  return command
    .argument("[entry]", "the game's entry (default: the config's games, or else room.ts or game.ts)")
    .addOption(configOption());
}

export function withListenOptions(command: Command): Command {
  const port = new Option("--port <port>", "the port; 0 takes any free one (default: 3000)");
  return withProjectOptions(command)
    .addOption(port.env("PORT").argParser(wholeNumber(65_535)))
    .option("--host [address]", "the address to listen on; alone, all of them (default: this machine only)")
    .option(
      "--grace-ms <ms>",
      "how long a dropped player keeps its place (default: 10000)",
      wholeNumber(2 ** 31),
    );
}

export function hostOf({ host = "127.0.0.1" }: ListenFlags): string {
  return host === true ? "0.0.0.0" : host;
}

/** A flag wins over the config, for every game. */
export function withGrace<Given extends Config<unknown>>(config: Given, { graceMs }: ListenFlags): Given {
  if (graceMs === undefined) return config;
  const games = Object.entries(config.games ?? {}).map(([name, game]) => [
    name,
    { ...(game as object), graceMs },
  ]);
  return { ...config, games: Object.fromEntries(games) };
}

export function trustProxyOption(): Option {
  return new Option(
    "--trust-proxy [hops|header]",
    "behind your own proxies: how many add to X-Forwarded-For (alone: 1), or the header that has a client's address",
  ).argParser((text) => {
    if (/^[1-9]\d*$/.test(text)) return Number(text);
    if (HEADER_NAME.test(text)) return text;
    throw new InvalidArgumentError(
      "It must be a count of proxies, or a header's name such as Fly-Client-IP. A build or an entry goes before --trust-proxy.",
    );
  });
}
