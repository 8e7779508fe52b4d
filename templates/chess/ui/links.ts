/** At `/game/K7QM` the server gives the page a `<base>`, so this is the lobby's address on any path. */
export const LOBBY = new URL(".", document.baseURI).href;

/** The key in this page's address, if it is a game's. `"new"` asks for one. */
export const GAME_KEY = /\/game\/([\w-]+)\/?$/.exec(location.pathname)?.[1];

export function linkTo(key: string): string {
  return `${LOBBY}game/${key}`;
}
