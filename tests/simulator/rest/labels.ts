import { demand, scopeOf, write } from "../domain/access.ts";
import {
  addLabels,
  createLabel,
  deleteLabel,
  editLabel,
  ensureLabels,
  findLabel,
  removeLabel,
  setLabels,
} from "../domain/labels.ts";
import { labelJson } from "../json/issues.ts";
import type { Item } from "../state/model.ts";
import { found } from "../state/refusal.ts";
import { READ_ITEMS, TRIAGE } from "./issues.ts";
import { page } from "./lists.ts";
import { created, itemOf, noContent, type RepositoryCall, repositoryRoute } from "./route.ts";

const MANAGE = write("write", "issues", "pull_requests");

const labelOf = ({ repository, param }: RepositoryCall) => found(findLabel(repository, param("name")));
const labelsIn = ({ repository, body }: RepositoryCall) =>
  ensureLabels(repository, Array.isArray(body) ? body : (body.labels ?? []));

function relabel(line: string, change: (call: RepositoryCall, item: Item) => unknown) {
  return repositoryRoute(line, TRIAGE, (call) => {
    const item = itemOf(call);
    demand(call.viewer, call.repository, write("triage", scopeOf(item)));
    return change(call, item) ?? item.labels.map(labelJson);
  });
}

export const labelRoutes = [
  repositoryRoute("GET /labels", READ_ITEMS, (call) => page(call, call.repository.labels, labelJson)),
  repositoryRoute("POST /labels", MANAGE, ({ repository, body }) =>
    created(labelJson(createLabel(repository, body))),
  ),
  repositoryRoute("GET /labels/{name}", READ_ITEMS, (call) => labelJson(labelOf(call))),

  repositoryRoute("PATCH /labels/{name}", MANAGE, (call) => {
    const label = labelOf(call);
    editLabel(label, { ...call.body, name: call.body.new_name });
    return labelJson(label);
  }),

  repositoryRoute("DELETE /labels/{name}", MANAGE, (call) => {
    deleteLabel(labelOf(call), call.actor);
    return noContent();
  }),

  repositoryRoute("GET /issues/{issue_number}/labels", READ_ITEMS, (call) =>
    page(call, itemOf(call).labels, labelJson),
  ),
  relabel("POST /issues/{issue_number}/labels", (call, item) => addLabels(item, call.actor, labelsIn(call))),
  relabel("PUT /issues/{issue_number}/labels", (call, item) => setLabels(item, call.actor, labelsIn(call))),

  relabel("DELETE /issues/{issue_number}/labels", (call, item) => {
    setLabels(item, call.actor, []);
    return noContent();
  }),

  relabel("DELETE /issues/{issue_number}/labels/{name}", ({ repository, actor, param }, item) => {
    const label = item.labels.find((one) => one === findLabel(repository, param("name")));
    removeLabel(item, actor, found(label, "Label does not exist"));
  }),
];
