import { latestChecks, latestStatuses, outcomeOf } from "../domain/check-state.ts";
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

const rollup: Resolvers<{ repository: Repository; sha: string }> = {
  state: ({ repository, sha }) => outcomeOf(latestChecks(repository, sha)).toUpperCase(),
  contexts: ({ repository, sha }, args, context) => {
    // Superseded check runs stay in the list, so that a reader must pick the newest of each name.
    const runs = repository.checkRuns.filter((run) => run.sha === sha);
    const statuses = latestStatuses(repository, sha);
    if (runs.length > 0) mayRead(context, repository, "checks");
    if (statuses.length > 0) mayRead(context, repository, "statuses");
    return {
      ...connection([...runs, ...statuses], args),
      checkRunCount: runs.length,
      statusContextCount: statuses.length,
    };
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
