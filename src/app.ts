/** The composition root: the only module that wires parts together. */
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Logger } from "pino";
import { createEngines } from "./adapters/engines/engines.ts";
import { Mirrors } from "./adapters/git/mirrors.ts";
import { GitHub } from "./adapters/github/github.ts";
import { Observer } from "./adapters/github/observe.ts";
import { createProxies } from "./adapters/proxy/proxy.ts";
import { chooseSandbox } from "./adapters/sandbox/choose.ts";
import type { Sandbox } from "./adapters/sandbox/sandbox.ts";
import { within } from "./adapters/store/deadline.ts";
import { Ledger } from "./adapters/store/ledger.ts";
import { Presence } from "./adapters/store/presence.ts";
import { privateRedisPath, startPrivateRedis } from "./adapters/store/private-redis.ts";
import { Queues } from "./adapters/store/queues.ts";
import { connect } from "./adapters/store/redis.ts";
import { openRegistry } from "./adapters/store/registry.ts";
import { RunStore } from "./adapters/store/runs.ts";
import { WriteBudget } from "./adapters/store/write-budget.ts";
import { startControl } from "./control/control.ts";
import { type Configuration, limitsOf, MINUTE_MS } from "./core/settings.ts";
import { loadLibrary } from "./playbook/library.ts";
import { createIntake } from "./server/intake.ts";
import { startServer } from "./server/server.ts";
import { WarmCache } from "./worker/warm/cache.ts";
import { startWorker } from "./worker/worker.ts";

export type Role = "serve" | "worker";

export interface App {
  stop(): Promise<void>;
}

const REDIS_START_MS = 10_000;
/** For each part. With Redis away, a part that is stopping would wait for it for ever. */
const STOP_MS = 20_000;

export async function startApp(role: Role, configuration: Configuration, log: Logger): Promise<App> {
  const started: App[] = [];
  const stop = async (): Promise<void> => {
    for (const part of started.splice(0).reverse()) {
      await within(STOP_MS, part.stop(), "It took too long.").catch((err) =>
        log.warn({ err }, "A part did not stop cleanly"),
      );
    }
  };
  try {
    await startParts(role, configuration, log, (part) => started.push(part));
    return { stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function startParts(
  role: Role,
  configuration: Configuration,
  log: Logger,
  keep: (part: App) => void,
): Promise<void> {
  const { settings, dataDir, privateKey, secrets } = configuration;
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const [sandbox, library] = await Promise.all([sandboxFor(configuration), loadLibrary()]);
  if (!settings.REDIS_URL && role === "serve") keep(await startPrivateRedis(dataDir, log));
  const address = settings.REDIS_URL ?? privateRedisPath(dataDir);
  const redis = connect(address, log);
  keep({ stop: async () => redis.disconnect() });
  const remedy = settings.REDIS_URL
    ? "Check REDIS_URL."
    : "Set REDIS_URL, or start `factory serve` on this data folder first.";
  await within(REDIS_START_MS, redis.ping(), `Redis cannot be reached. ${remedy}`);

  const queues = new Queues(redis, log);
  keep({ stop: () => queues.close() });
  const runs = new RunStore(redis);
  const budget = new WriteBudget(redis, {
    perMinute: settings.FACTORY_WRITES_PER_MINUTE,
    perHour: settings.FACTORY_WRITES_PER_HOUR,
  });
  const github = new GitHub({ appId: settings.APP_ID, privateKey, apiUrl: settings.GITHUB_API_URL, budget });
  const mirrors = new Mirrors({
    folder: join(dataDir, "mirrors"),
    token: (repository, access) => github.gitToken(repository, access),
    bundle: (id) => runs.bundle(id),
  });
  const shared = { queues, runs, mirrors, secrets, log };

  const proxies = createProxies({
    anthropic: { baseUrl: settings.ANTHROPIC_BASE_URL, apiKey: settings.ANTHROPIC_API_KEY },
  });
  const presence = new Presence(redis);
  const warm = await WarmCache.open({
    folder: join(dataDir, "warm"),
    maxBytes: settings.FACTORY_WARM_CACHE_MB * 2 ** 20,
    isAlive: (owner) => presence.isAlive(owner),
    log,
  });
  keep(warm);
  keep(
    await startWorker({
      ...shared,
      sandbox,
      proxies,
      library,
      engines: createEngines({ proxies, agentCommand: settings.FACTORY_AGENT_COMMAND }),
      presence,
      warm,
      folder: join(dataDir, "runs"),
      maxRuns: settings.FACTORY_MAX_RUNS,
      times: {
        runMs: settings.FACTORY_RUN_MINUTES * MINUTE_MS,
        silenceMs: settings.FACTORY_SILENCE_MINUTES * MINUTE_MS,
        commandMs: settings.FACTORY_GATE_MINUTES * MINUTE_MS,
      },
    }),
  );
  if (role === "worker") return log.info({ sandbox: sandbox.kind }, "The worker is ready");

  const policy = {
    limits: limitsOf(settings),
    workflows: library.workflows,
    engine: settings.FACTORY_ENGINE,
  };
  const stores = { ledger: new Ledger(redis), registry: openRegistry(redis) };
  const control = {
    ...shared,
    ...stores,
    github,
    observer: new Observer(github),
    policy,
    folder: join(dataDir, "pushes"),
  };
  keep(await startControl(control, settings.FACTORY_SWEEP_SECONDS * 1000));

  // Intake has a connection that fails at once, so deliveries do not pile up in memory during an outage.
  const impatient = connect(address, log, {
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    lazyConnect: true,
  });
  keep({ stop: async () => impatient.disconnect() });
  await impatient.connect();
  const intake = await createIntake({
    appId: settings.APP_ID,
    privateKey,
    secret: settings.WEBHOOK_SECRET,
    queues: new Queues(impatient, log),
    appLogin: () => github.knownLogin,
    log,
  });
  const isHealthy = (): Promise<boolean> =>
    within(1000, impatient.ping(), "").then(
      () => true,
      () => false,
    );
  const server = await startServer({ host: settings.HOST, port: settings.PORT, intake, isHealthy, log });
  keep(server);
  if (!settings.WEBHOOK_SECRET)
    log.warn("WEBHOOK_SECRET is not set: no delivery is accepted, and only the sweep finds work");
  log.info({ url: server.url, sandbox: sandbox.kind, dataDir }, "Factory is ready");
}

function sandboxFor({ settings, secretPaths }: Configuration): Promise<Sandbox> {
  return chooseSandbox({
    kind: settings.FACTORY_SANDBOX,
    image: settings.FACTORY_IMAGE,
    containerCli: settings.FACTORY_CONTAINER_CLI,
    containerRuntime: settings.FACTORY_CONTAINER_RUNTIME,
    limits: { memoryMb: settings.FACTORY_MEMORY_MB, processes: settings.FACTORY_MAX_PROCESSES },
    secretPaths,
  });
}
