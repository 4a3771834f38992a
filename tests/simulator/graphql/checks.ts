import { latestStatuses, outcomeOf } from "../domain/check-state.ts";
import { protectionsOf } from "../domain/rules.ts";
import { webUrl } from "../json/urls.ts";
import type { Check, CheckRun, Pull, Repository, Status, WorkflowRun } from "../state/model.ts";
import { found } from "../state/refusal.ts";
import { actor, connection, mayRead, nodeFields, type Resolvers } from "./resolvers.ts";

const isRequired: Resolvers<Check>[string] = (
  { repository, name },
  { pullRequestId, pullRequestNumber },
  { hub },
) => {
  const pull = found(hub.nodes.get(pullRequestId) ?? repository.items.get(pullRequestNumber)) as Pull;
  return protectionsOf(repository, pull.baseRef).some((rules) => rules.requiredChecks?.includes(name));
};

type Rollup = { repository: Repository; sha: string };

/**
 * Superseded check runs stay in the list and count towards its state, and the newest need not be last:
 * https://github.com/woojubb/robota/issues/2237, https://github.com/mmnto-ai/totem/pull/2884
 */
function rolledUp({ repository, sha }: Rollup): Check[] {
  return [
    ...repository.checkRuns.filter((run) => run.sha === sha).reverse(),
    ...latestStatuses(repository, sha),
  ];
}

const rollup: Resolvers<Rollup> = {
  state: (source) => outcomeOf(rolledUp(source)).toUpperCase(),
  contexts: (source, args, context) => {
    const checks = rolledUp(source);
    const checkRunCount = checks.filter(({ type }) => type === "CheckRun").length;
    const statusContextCount = checks.length - checkRunCount;
    if (checkRunCount > 0) mayRead(context, source.repository, "checks");
    if (statusContextCount > 0) mayRead(context, source.repository, "statuses");
    return { ...connection(checks, args), checkRunCount, statusContextCount };
  },
};

const status: Resolvers<Status> = {
  id: "nodeId",
  context: "name",
  description: "description",
  targetUrl: "targetUrl",
  createdAt: "createdAt",
  isRequired,
  state: ({ state }) => state.toUpperCase(),
  creator: ({ creator }) => actor(creator),
};

const checkRun: Resolvers<CheckRun> = {
  ...nodeFields,
  name: "name",
  title: "title",
  summary: "summary",
  text: "text",
  externalId: "externalId",
  startedAt: "startedAt",
  completedAt: "completedAt",
  isRequired,
  detailsUrl: ({ detailsUrl, app }, _, { hub }) => detailsUrl ?? `${hub.url}/apps/${app.slug}`,
  url: ({ repository, id }) => `${webUrl(repository)}/runs/${id}`,
  permalink: ({ repository, id }) => `${webUrl(repository)}/runs/${id}`,
  status: (run) => run.status.toUpperCase(),
  conclusion: ({ conclusion }) => conclusion?.toUpperCase(),
  checkSuite: (run) => run,
  annotations: ({ annotations }, args) => {
    const nodes = annotations.map(
      ({ path, message, title, raw_details, annotation_level, start_line, end_line }) => ({
        ...{ path, message, title, rawDetails: raw_details, annotationLevel: annotation_level.toUpperCase() },
        location: { start: { line: start_line, column: null }, end: { line: end_line, column: null } },
      }),
    );
    return connection(nodes, args);
  },
};

/** Seen through one of its runs. */
const checkSuite: Resolvers<CheckRun> = {
  databaseId: "suiteId",
  app: "app",
  workflowRun: ({ repository, job }, _, context) => {
    if (job) mayRead(context, repository, "actions");
    return job?.run;
  },
};

const workflowRun: Resolvers<WorkflowRun> = {
  ...nodeFields,
  runAttempt: "attempt",
  createdAt: "createdAt",
  event: () => "push",
  url: ({ repository, id }) => `${webUrl(repository)}/actions/runs/${id}`,
  workflow: ({ repository }) => ({ name: "CI", databaseId: repository.id }),
};

export const checkTypes = {
  StatusCheckRollup: rollup,
  StatusContext: status,
  CheckRun: checkRun,
  CheckSuite: checkSuite,
  WorkflowRun: workflowRun,
};
