// @vitest-environment happy-dom
// biome-ignore-all lint/correctness/noComponentHookFactories: each test defines its components once.
import { act, type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { renderToString } from "react-dom/server";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { createClient } from "../connect.ts";
import { createRoomHandle, useRoom, useRoomEvent } from "./index.ts";

// React is real here and the client is scripted; e2e/tower-defense.test.ts runs the hooks against a server.
vi.mock("../connect.ts", () => ({ createClient: vi.fn() }));

interface State {
  score: number;
  ball: { x: number };
}

function scriptedClient(_url: unknown, options?: { room?: string }) {
  const listeners = new Set<{ name: string; listener: (...parameters: any[]) => void }>();
  const fire = (name: string, ...parameters: unknown[]) => {
    for (const entry of listeners) if (entry.name === name) entry.listener(...parameters);
  };
  const client = Object.assign(Object.create({}), {
    room: options?.room,
    id: "",
    status: "connecting",
    send: vi.fn(),
    sendEvent: vi.fn(),
    leave: vi.fn(() => fire("status")),
    on(name: string, listener: () => void, { phase = "" } = {}) {
      const entry = { name: name + phase, listener };
      listeners.add(entry);
      return () => listeners.delete(entry);
    },
    fire: (name: string, ...parameters: unknown[]) => act(() => fire(name, ...parameters)),
    push(state: unknown) {
      Object.assign(client, { id: "ann", status: "connected", state });
      client.fire("state");
    },
  });
  clients.push(client);
  return client;
}

let clients: any[];
let page: HTMLElement;
let root: ReturnType<typeof createRoot>;
const show = (node: ReactNode) => act(async () => root.render(<StrictMode>{node}</StrictMode>));

beforeEach(() => {
  vi.stubGlobal("IS_REACT_ACT_ENVIRONMENT", true);
  vi.mocked(createClient).mockImplementation(scriptedClient);
  clients = [];
  page = document.createElement("div");
  root = createRoot(page);
});

afterEach(() => act(async () => root.unmount()));

function Game({ room }: { room: string }) {
  const { status, id, state, error } = useRoom<State>("http://localhost", { room });
  return [status, id, state?.score, error?.message].filter((part) => part !== undefined).join(" ");
}

it("asks the latest render's function for a token, without joining again", async () => {
  function Account({ jwt }: { jwt: string }) {
    return useRoom("http://localhost", { token: async () => jwt }).status;
  }
  await show(<Account jwt="old" />);
  await show(<Account jwt="new" />);
  const { token } = vi.mocked(createClient).mock.lastCall![1] as { token: () => Promise<string> };
  expect([clients.length, await token()]).toEqual([1, "new"]);
});

it("tells the latest render's function that the page is outdated", async () => {
  const told: string[] = [];
  function Editor({ draft }: { draft: string }) {
    return useRoom("http://localhost", { onOutdated: () => told.push(draft) }).status;
  }
  await show(<Editor draft="old" />);
  await show(<Editor draft="new" />);
  vi.mocked(createClient).mock.lastCall![1]!.onOutdated!();
  expect([clients.length, told]).toEqual([1, ["new"]]);
});

it("joins once under StrictMode, shows status, state and errors, and leaves on unmount", async () => {
  await show(<Game room="a" />);
  await show(<Game room="a" />);
  expect([clients.length, page.textContent]).toEqual([1, "connecting"]);
  clients[0].push({ score: 3 });
  expect(page.textContent).toBe("connected ann 3");
  Object.assign(clients[0], { status: "stopped", error: new Error("broken") }).fire("status");
  expect(page.textContent).toBe("stopped ann 3 broken");
  expect(clients[0].leave).not.toHaveBeenCalled();
  await show(null);
  expect(clients[0].leave).toHaveBeenCalledOnce();
});

it("changes room, and never shows the old room's state in the new one", async () => {
  await show(<Game room="a" />);
  clients[0].push({ score: 3 });
  await show(<Game room="b" />);
  clients[0].push({ score: 4 });
  expect(page.textContent).toBe("connecting");
  expect(clients.map(({ room, leave }) => [room, leave.mock.calls.length])).toEqual([
    ["a", 1],
    ["b", 0],
  ]);
});

it("shares a handle's connection until its last user goes, and joins again for the next", async () => {
  const handle = createRoomHandle<State>();
  const User = () => useRoom(handle).status;
  await show([<User key="a" />, <User key="b" />]);
  await show([<User key="b" />]);
  await show([<User key="c" />]);
  expect([clients.length, clients[0].leave.mock.calls.length]).toEqual([1, 0]);
  await show(null);
  expect(clients[0].leave).toHaveBeenCalledOnce();
  await show(<User />);
  expect([clients.length, page.textContent]).toEqual([2, "connecting"]);
});

it("renders for a selector only when its data changes, though it builds a new object each time", async () => {
  const handle = createRoomHandle<State>();
  const seen: unknown[] = [];
  function Score() {
    const { state } = useRoom(handle, ({ score }, client) => ({ rows: [{ score, id: client.id }] }));
    seen.push(state);
    return state?.rows[0].score;
  }
  await show(<Score />);
  clients[0].push({ score: 0, ball: { x: 0 } });
  const renders = seen.length;
  for (let x = 1; x <= 60; x++) clients[0].push({ score: 0, ball: { x } });
  expect(seen).toHaveLength(renders);
  await show(<Score />);
  expect(seen.at(-1)).toBe(seen[renders - 1]);
  clients[0].push({ score: 1, ball: { x: 0 } });
  expect(page.textContent).toBe("1");
});

it("follows a selector that depends on props", async () => {
  const handle = createRoomHandle<number[]>();
  const Item = ({ index }: { index: number }) => useRoom(handle, (state) => state[index]).state;
  await show(<Item index={0} />);
  clients[0].push([7, 8]);
  await show(<Item index={1} />);
  expect(page.textContent).toBe("8");
});

it("follows a world, whose state changes in place", async () => {
  const core = { score: new Uint8Array(1) };
  const handle = createRoomHandle<typeof core>();
  const Whole = () => useRoom(handle).state?.score[0];
  const Selected = () => useRoom(handle, (state) => state.score[0]).state;
  await show([<Whole key="whole" />, <Selected key="selected" />]);
  clients[0].push(core);
  core.score[0] = 5;
  clients[0].push(core);
  expect(page.textContent).toBe("55");
});

it("sends through functions that keep their identity", async () => {
  const views: ReturnType<typeof useRoom<State>>[] = [];
  const Sender = () => void views.push(useRoom<State>());
  await show(<Sender />);
  clients[0].push({ score: 1 });
  const { send, sendEvent } = views.at(-1)!;
  clients[0].push({ score: 2 });
  expect([views.at(-1)!.send, views.at(-1)!.sendEvent]).toEqual([send, sendEvent]);
  send(1);
  sendEvent("go");
  expect([clients[0].send.mock.calls, clients[0].sendEvent.mock.calls]).toEqual([[[1]], [["go"]]]);
});

it("gives each event of the chosen phase once to the latest listener", async () => {
  const handle = createRoomHandle<State>();
  const heard: string[] = [];
  function Ear({ name }: { name: string }) {
    useRoomEvent<string>(handle, (event) => heard.push(`${name} ${event}`));
    useRoomEvent<string>(handle, (event) => heard.push(`guessed ${event}`), { phase: "predicted" });
    return null;
  }
  await show(<Ear name="first" />);
  clients[0].fire("event", "goal");
  await show(<Ear name="second" />);
  clients[0].fire("eventpredicted", "foul");
  clients[0].fire("event", "foul");
  await show(null);
  clients[0].fire("event", "late");
  expect(heard).toEqual(["first goal", "guessed foul", "second foul"]);
  expect([clients.length, clients[0].leave.mock.calls.length]).toEqual([1, 1]);
});

it("renders on a server without connecting", () => {
  expect(renderToString(<Game room="a" />)).toBe("connecting");
  expect(clients).toEqual([]);
});

it("lets a spectator follow, and renders when that ends though the selected data is the same", async () => {
  const handle = createRoomHandle<any>(undefined, { spectate: true });
  function Watcher() {
    const { following, follow } = useRoom(handle, () => 0);
    return (
      <button type="button" onClick={() => follow("bob")}>
        {following ?? "nobody"}
      </button>
    );
  }
  await show(<Watcher />);
  const [client] = clients;
  client.follow = vi.fn();
  page.querySelector("button")?.click();
  expect(client.follow).toHaveBeenCalledWith("bob");
  for (const following of ["bob", undefined]) {
    Object.assign(client, { following }).push({});
    expect(page.textContent).toBe(following ?? "nobody");
  }
});
