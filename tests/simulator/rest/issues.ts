import { allows, demand, demandAuthorOr, read, scopeOf, write } from "../domain/access.ts";
import { closeItem, createIssue, editItem, reopenItem } from "../domain/issues.ts";
import { addLabels, ensureLabels, findLabel, setLabels } from "../domain/labels.ts";
import { reopenPull } from "../domain/pulls.ts";
import { eventJson, issueJson } from "../json/issues.ts";
import type { Item } from "../state/model.ts";
import { arrange, inState, page } from "./lists.ts";
import { created, itemOf, type RepositoryCall, repositoryRoute } from "./route.ts";

export const READ_ITEMS = read("issues", "pull_requests");
export const WRITE_ITEMS = write("read", "issues", "pull_requests");
export const TRIAGE = write("triage", "issues", "pull_requests");

/** Labels from someone who may not set them are dropped without a word, as on GitHub. */
function labelsIn({ viewer, repository, body }: RepositoryCall) {
  return body.labels && allows(viewer, repository, TRIAGE)
    ? ensureLabels(repository, body.labels)
    : undefined;
}

/** The part of an edit that issues and pull requests share. */
export async function applyEdit({ viewer, actor, body }: RepositoryCall, item: Item): Promise<void> {
  const changesText = body.title !== undefined || body.body !== undefined || body.base !== undefined;
  demandAuthorOr(changesText ? "write" : "triage", viewer, item);
  editItem(item, actor, body);
  if (body.state === "closed") closeItem(item, actor, body.state_reason);
  if (body.state === "open")
    await (item.type === "Issue" ? reopenItem(item, actor) : reopenPull(item, actor));
}

const eventsOf = (item: Item) => item.events.filter((event) => event.type !== "CrossReferencedEvent");

export const issueRoutes = [
  repositoryRoute("GET /issues", read("issues"), (call) => {
    const { repository, query } = call;
    const labels = query.labels
      ? query.labels.split(",").map((name) => findLabel(repository, name.trim()))
      : [];
    const items = [...repository.items.values()]
      .filter(inState(call))
      .filter((item) => labels.every((label) => label && item.labels.includes(label)))
      .filter((item) => !query.creator || item.author.login.toLowerCase() === query.creator.toLowerCase());
    return page(call, arrange(call, items, "desc"), issueJson);
  }),

  repositoryRoute("POST /issues", write("read", "issues"), (call) => {
    const labels = labelsIn(call) ?? [];
    const issue = createIssue(call.repository, call.actor, call.body);
    addLabels(issue, call.actor, labels);
    return created(issueJson(issue));
  }),

  repositoryRoute("GET /issues/{issue_number}", READ_ITEMS, (call) => {
    const item = itemOf(call);
    demand(call.viewer, call.repository, read(scopeOf(item)));
    return issueJson(item);
  }),

  repositoryRoute("PATCH /issues/{issue_number}", WRITE_ITEMS, async (call) => {
    const item = itemOf(call);
    await applyEdit(call, item);
    setLabels(item, call.actor, labelsIn(call) ?? item.labels);
    return issueJson(item);
  }),

  repositoryRoute("GET /issues/{issue_number}/events", READ_ITEMS, (call) =>
    page(call, eventsOf(itemOf(call)), eventJson),
  ),

  repositoryRoute("GET /issues/events", READ_ITEMS, (call) => {
    const events = [...call.repository.items.values()]
      .flatMap(eventsOf)
      .sort((one, other) => other.id - one.id);
    return page(call, events, (event) => ({ ...eventJson(event), issue: issueJson(event.item) }));
  }),
];
