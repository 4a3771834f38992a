import { randomInt } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { BoxCommand, Sandbox } from "../../src/adapters/sandbox/sandbox.ts";
import { type Service, type ServicesOptions, withServices } from "../../src/adapters/sandbox/services.ts";
import { SANDBOX_KINDS, TEST_IMAGE, testSandbox } from "../support/sandboxes.ts";
import { buildImage, scratch, serveOnSocket, sleeper } from "./fixtures.ts";

/** No registry is in reach, so containers get the tests' image. bubblewrap ignores it. */
const LOCAL = { image: TEST_IMAGE };
const listener = (port: number): string => `node -e 'net.createServer().listen(${port})'`;

async function serve(sandbox: Sandbox, services: ServicesOptions["services"], more = {}) {
  const owner = await scratch();
  const folder = join(owner, "services");
  const plain = await sandbox.open({ folder: join(owner, "box"), owner, mounts: [] });
  const { box, stop } = await withServices(sandbox, plain, { folder, owner, services, ...more });
  onTestFinished(stop);
  const sh = (script: string, command: Partial<BoxCommand> = {}) =>
    box.run({ argv: ["sh", "-c", script], timeoutMs: 50_000, maxOutputBytes: 100_000, ...command });
  return { sh, stop, folder, owner };
}

describe.each(SANDBOX_KINDS)("services in %s", (kind) => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await testSandbox(kind);
  });

  test("two runs each have PostgreSQL on the same port, with data that lasts until the stop", async () => {
    const env = { POSTGRES_USER: "shop", POSTGRES_DB: "shop_test" };
    const [one, other] = await Promise.all([
      serve(sandbox, { postgres: LOCAL, redis: LOCAL }),
      serve(sandbox, { postgres: { ...LOCAL, env } }),
    ]);
    const made = await one.sh(
      `psql -qc 'create table t (n int)' && seq 100000 | psql -qc 'copy t from stdin' && redis-cli set k kept`,
    );
    expect(made).toMatchObject({ exitCode: 0, output: "OK\n" });
    const proxySocket = await serveOnSocket((_, response) => response.end("proxied"));
    const read = await one.sh(
      `psql postgres://postgres:any@localhost:5432/postgres -Atc 'select n from t' | wc -l
      redis-cli get k; curl -sS http://registry.test/`,
      { proxySocket },
    );
    expect(read.output).toBe("100000\nkept\nproxied");
    const apart = await other.sh(
      `psql -Atc "select user, current_database(), to_regclass('t')"; redis-cli ping 2>/dev/null || echo none`,
    );
    expect(apart.output).toBe("shop|shop_test|\nnone\n");

    await one.stop();
    expect(await readdir(one.folder)).toEqual([]);
    await expect(one.sh("true")).rejects.toThrow(/The service \w+ was stopped/);
  });

  test("a service has none of the run's files, no proxy, and no port on the host", async () => {
    const port = randomInt(20_000, 30_000);
    const look =
      "ls -A /workspace; tail -n +3 /proc/net/dev | grep -vc lo:; curl -s 127.0.0.1:3128; echo $? $GREETING";
    const command = `node -e 'http.createServer((_, response) => child_process.exec(process.argv[1],
      (_, seen) => response.end(seen))).listen(${port})' '${look}'`;
    const { sh } = await serve(sandbox, { web: { command, port, env: { GREETING: "hello" } } });
    const proxySocket = await serveOnSocket((_, response) => response.end("proxied"));
    const { output } = await sh(`touch file; curl -sS 127.0.0.1:${port}`, { proxySocket });
    expect(output).toBe("0\n7 hello\n");
    const hostSockets =
      (await readFile("/proc/net/tcp", "utf8")) + (await readFile("/proc/net/tcp6", "utf8"));
    expect(hostSockets).not.toMatch(new RegExp(`:${port.toString(16)} 0+:0000 0A`, "i"));
  });

  test("one that exits is named with its log, and takes the others with it", async () => {
    const sleep = sleeper();
    const services = {
      slow: { command: sleep.command, port: 5001 },
      broken: { command: "echo no disk; exit 3", port: 5002 },
    };
    await expect(serve(sandbox, services)).rejects.toThrow(
      "The service broken exited with code 3. The end of its log:\nno disk",
    );
    await expect.poll(sleep.count).toBe(0);
  });

  test.each(["abort", "reap"])("%s ends them", async (way) => {
    const sleep = sleeper();
    const abort = new AbortController();
    const services = { idle: { command: `${sleep.command} & ${listener(5001)}`, port: 5001 } };
    const { owner } = await serve(sandbox, services, { signal: abort.signal });
    await expect.poll(sleep.count).toBe(1);
    if (way === "abort") abort.abort();
    else await sandbox.reap(owner);
    await expect.poll(sleep.count).toBe(0);
  });
});

test("an image starts by its own entry point, unprivileged, and owns its data folder", async () => {
  const image = await buildImage(
    `COPY start /usr/local/bin/
    VOLUME /var/lib/postgresql
    WORKDIR /var/lib/postgresql
    ENTRYPOINT ["start"]
    CMD ["postgres"]`,
    {
      start: `#!/bin/sh -e
      PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
      chmod 700 .; initdb -U postgres -A $POSTGRES_HOST_AUTH_METHOD --no-sync -D "$PWD"
      exec "$@" -D "$PWD" -k /run/lock`,
    },
  );
  const { sh } = await serve(await testSandbox("container"), { postgres: { image, port: 6543 } });
  expect((await sh("psql -p 6543 -Atc 'show data_directory'")).output).toBe("/var/lib/postgresql\n");
});

test("a missing image is named", async () => {
  const services = { cache: { image: "localhost/absent:1", port: 5001 } };
  await expect(serve(await testSandbox("container"), services)).rejects.toThrow(
    "The service cache could not start. podman lacks the image localhost/absent:1",
  );
});

describe("what goes wrong", () => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await testSandbox("bubblewrap");
  });

  test.each([
    [{ a: { command: "true" } }, "a needs a `port` from 1024"],
    [{ a: { command: "true", port: 80 } }, "a needs a `port` from 1024"],
    [{ a: { command: "true", port: 3128 } }, "a cannot share port 3128 with Factory's proxy"],
    [{ redis: {}, a: { command: "true", port: 6379 } }, "a cannot share port 6379 with redis"],
    [{ a: { port: 5001 } }, "a needs an `image` or a `command`"],
    [{ a: { image: "mysql:8", port: 3306 } }, "a needs a `command`, because bubblewrap runs no images"],
    [{ a: { command: "no-such-server", port: 5001 } }, /a needs a program .*no-such-server.*not found/s],
    [{ a: { command: "sleep 50 &", port: 5001 } }, "a exited. It must stay in the foreground"],
  ])("%j is refused", async (services, message) => {
    await expect(serve(sandbox, services)).rejects.toThrow(message);
  });

  test("one that is not ready in time is told what it lacks", async () => {
    const late = (service: Service) =>
      serve(sandbox, { a: { ...service, port: 5001 } }, { readyTimeoutMs: 3000 });
    await Promise.all([
      expect(late({ command: "echo warming; sleep 50" })).rejects.toThrow(
        /Nothing listens on .*:5001.*warming/s,
      ),
      expect(late({ command: listener(5001), ready: "echo not yet; false" })).rejects.toThrow(
        /check never passed.*ready: not yet/s,
      ),
    ]);
  });

  test("an abort during the start is passed on", async () => {
    const sleep = sleeper();
    const abort = new AbortController();
    const starting = serve(sandbox, { a: { command: sleep.command, port: 5001 } }, { signal: abort.signal });
    await expect.poll(sleep.count).toBe(1);
    abort.abort(new Error("Stopped by a person."));
    await expect(starting).rejects.toThrow("Stopped by a person.");
  });

  test("a service that exits later is named by the next command", async () => {
    const { sh } = await serve(sandbox, { redis: {} });
    await sh("redis-cli shutdown").catch(() => {});
    await expect.poll(() => sh("true").catch(String)).toMatch(/The service redis exited.*bye bye/s);
  });
});
