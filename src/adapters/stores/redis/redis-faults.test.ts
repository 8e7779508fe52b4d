import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { createServer as createTlsServer } from "node:tls";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually } from "../../node/fixtures/loopback.ts";
import { redisPath, startRedis } from "../../node/fixtures/redis.ts";
import { openRedisStore } from "./redis-store.ts";

const node = { id: "a", load: 0, startedAtMs: 0, codes: {}, isDraining: false };
const name = { game: "g", key: "k" };
const AOF = ["--appendonly", "yes"];

async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

async function open(url: string) {
  const store = await openRedisStore(url);
  onTestFinished(() => store.close());
  return store;
}

/** Stands for a host name that is moved from one Redis to another: connections that are open stay where they are. */
async function movableAddress(port: number) {
  const address = { port, url: "", sockets: [] as Socket[] };
  const relay = createServer((client) => {
    const server = connect(address.port, "127.0.0.1");
    for (const [from, to] of [
      [client, server],
      [server, client],
    ])
      from
        .on("error", () => {})
        .on("close", () => to.destroy())
        .pipe(to);
    address.sockets.push(client);
  });
  address.url = `redis://127.0.0.1:${await listen(relay)}`;
  return address;
}

async function primaryAndReplica(flags: string[]) {
  const primary = await startRedis([...flags, "--repl-diskless-sync-delay", "0"]);
  const replica = await startRedis([...flags, "--replicaof", "127.0.0.1", `${primary.port}`]);
  await eventually(async () => expect(await replica.call("INFO")).toContain("master_link_status:up"));
  return { primary, replica };
}

describe.runIf(redisPath)("Redis", () => {
  it.each(["demoted", "silent"])(
    "is found again after a failover that leaves the old primary %s",
    async (fate) => {
      const { primary, replica } = await primaryAndReplica(AOF);
      const address = await movableAddress(primary.port);
      const store = await open(address.url);
      await store.heartbeat(node, 60_000, false);
      await store.claim(name, "a", "one");
      await eventually(async () => expect(await replica.call("EXISTS", "tickwork:room:one")).toBe(1));
      await replica.call("REPLICAOF", "NO", "ONE");
      address.port = replica.port;
      if (fate === "demoted") await primary.call("REPLICAOF", "127.0.0.1", `${replica.port}`);
      else for (const socket of address.sockets) socket.unpipe();
      await expect(store.heartbeat(node, 60_000, false)).rejects.toThrow("failed");
      await eventually(() => store.heartbeat(node, 60_000, false));
      expect(await store.locate(name)).toEqual({ id: "one", owner: node });
    },
  );

  it("is never used in another database than the one asked for", async () => {
    const [many, one] = [await startRedis(), await startRedis([...AOF, "--databases", "1"])];
    await expect(open(`${one.url}/1`)).rejects.toThrow(/no database 1.*off the address/);
    await expect(open(`${one.url}/game`)).rejects.toThrow("must be a URL");
    const address = await movableAddress(many.port);
    const store = await open(`${address.url}/1`);
    await store.heartbeat(node, 60_000, false);
    address.port = one.port;
    for (const socket of address.sockets) socket.destroy();
    await eventually(() => expect(store.heartbeat(node, 60_000, false)).rejects.toThrow("no database 1"));
    expect([await many.call("DBSIZE"), await one.call("DBSIZE")]).toEqual([0, 0]);
  });

  it("says so when it has closed the connection", async () => {
    const address = await movableAddress((await startRedis()).port);
    const store = await open(address.url);
    address.port = await listen(createServer((silent) => silent.on("error", () => {}).resume()));
    for (const socket of address.sockets) socket.end();
    await once(address.sockets[0], "close");
    await expect(store.locate(name)).rejects.toThrow("failed: the connection was closed.");
  });

  it("says where its password goes, and never repeats one", async () => {
    const { url, port } = await startRedis([...AOF, "--requirepass", "right"]);
    const withPassword = (password: string) => url.replace("//", `//:${password}@`);
    const message = `Redis at 127.0.0.1:${port} did not accept the password. Give it in the address, as in redis://:password@host.`;
    for (const address of [url, withPassword("wrong")])
      await expect(open(address)).rejects.toMatchObject({ message });
    await open(withPassword("right"));
  });

  it("may have a replica in place of an append-only file, or its provider's word", async () => {
    const { primary, replica } = await primaryAndReplica([]);
    await open(primary.url);
    await expect(open(replica.url)).rejects.toThrow("is a replica");
    await replica.call("REPLICAOF", "NO", "ONE");
    await expect(open(replica.url)).rejects.toThrow(/--appendonly yes.*replica.*\?durable=true/);
    await open(`${replica.url}?durable=true`);
  });

  it("lets a sweep free it when it is full", async () => {
    const redis = await startRedis();
    const store = await open(redis.url);
    await store.heartbeat(node, 1, false);
    const { epoch } = (await store.claim(name, "a", "one")) as { epoch: number };
    const records = [{ bytes: new Uint8Array(8 << 20), isCheckpoint: false }];
    await store.commit("a", [{ id: "one", epoch, firstSeq: 0, records, parting: "end" }]);
    await redis.call("CONFIG", "SET", "maxmemory", "6mb");
    await expect(store.saveBundle("c", "{}")).rejects.toThrow(/OOM.*'maxmemory'\.$/);
    await store.sweep("a", ["g"], 0);
    await eventually(() => store.saveBundle("c", "{}"));
  });
});

it("tells a rediss:// host by which name it is asked for", async () => {
  const names: string[] = [];
  const server = createTlsServer({
    SNICallback: (asked, answer) => {
      names.push(asked);
      answer(new Error("No certificate."));
    },
  });
  const port = await listen(server);
  await expect(open(`rediss://127.0.0.1:${port}`)).rejects.toThrow("failed");
  await expect(open(`rediss://localhost:${port}?family=4`)).rejects.toThrow("failed");
  expect(names).toEqual(["localhost"]);
});
