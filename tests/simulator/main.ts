/** `npm run simulator`: starts the simulator, prints how to reach it on one line, and runs until stopped. */
import { Command } from "commander";
import { type Connection, startSimulator } from "./index.ts";

const options = new Command("simulator")
  .description("Run a simulated GitHub on loopback.")
  .option("--webhook-url <url>", "where to deliver the app's webhooks")
  .option("--no-rate-limits", "lift the app's rate limits, for load tests")
  .parse()
  .opts<{ webhookUrl?: string; rateLimits: boolean }>();

const unlimited = Number.POSITIVE_INFINITY;
const simulator = await startSimulator({
  webhookUrl: options.webhookUrl,
  validate: false,
  limits: options.rateLimits
    ? {}
    : {
        requestsPerHour: unlimited,
        graphqlPointsPerHour: unlimited,
        writesPerMinute: unlimited,
        writesPerHour: unlimited,
      },
});

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, async () => {
    await simulator.stop();
    for (const violation of simulator.violations) console.error(violation);
    process.exit(0);
  });
}

const { apiUrl, appId, privateKey, webhookSecret, repo, cloneUrl, tokens } = simulator;
console.log(
  JSON.stringify({ apiUrl, appId, privateKey, webhookSecret, repo, cloneUrl, tokens } satisfies Connection),
);
