import { association } from "../domain/access.ts";
import type { Comment, Item, Label, Reaction, Text, TimelineEvent } from "../state/model.ts";
import { appJson, userJson } from "./accounts.ts";
import { apiUrl, links, pageUrl } from "./urls.ts";

export function labelJson({ id, nodeId, repository, name, color, description }: Label) {
  const url = `${apiUrl(repository)}/labels/${encodeURIComponent(name)}`;
  return {
    id,
    node_id: nodeId,
    url,
    name,
    color,
    description,
    default: false,
    archived_at: null,
    archived_by: null,
  };
}

export function textJson({ id, nodeId, repository, author, createdAt, updatedAt }: Text) {
  return {
    id,
    node_id: nodeId,
    user: userJson(repository.hub, author),
    author_association: association(repository, author),
    created_at: createdAt,
    updated_at: updatedAt,
  };
}

export function reactionsJson({ reactions }: Text, url: string) {
  const contents = ["+1", "-1", "laugh", "confused", "heart", "hooray", "eyes", "rocket"];
  const counts = contents.map((content) => [
    content,
    reactions.filter((one) => one.content === content).length,
  ]);
  return { url: `${url}/reactions`, total_count: reactions.length, ...Object.fromEntries(counts) };
}

export function reactionJson({ repository }: Text, { id, nodeId, author, content, createdAt }: Reaction) {
  return { id, node_id: nodeId, user: userJson(repository.hub, author), content, created_at: createdAt };
}

export function itemJson(item: Item) {
  return {
    ...textJson(item),
    number: item.number,
    title: item.title,
    body: item.body || null,
    state: item.state,
    html_url: pageUrl(item),
    labels: item.labels.map(labelJson),
    comments: item.comments.length,
    closed_at: item.closedAt,
    ...{ locked: false, active_lock_reason: null, assignee: null, assignees: [], milestone: null },
  };
}

export function issueJson(item: Item) {
  const url = `${apiUrl(item.repository)}/issues/${item.number}`;
  return {
    ...itemJson(item),
    url,
    repository_url: apiUrl(item.repository),
    ...links(url, "labels comments events timeline"),
    state_reason: item.stateReason,
    reactions: reactionsJson(item, url),
    ...(item.type === "PullRequest" && {
      draft: item.draft,
      pull_request: {
        url: `${apiUrl(item.repository)}/pulls/${item.number}`,
        html_url: pageUrl(item),
        diff_url: `${pageUrl(item)}.diff`,
        patch_url: `${pageUrl(item)}.patch`,
        merged_at: item.merge?.at ?? null,
      },
    }),
  };
}

export function commentJson(comment: Comment) {
  const { repository, author } = comment;
  const url = `${apiUrl(repository)}/issues/comments/${comment.id}`;
  return {
    ...textJson(comment),
    url,
    html_url: pageUrl(comment),
    issue_url: `${apiUrl(repository)}/issues/${comment.item.number}`,
    body: comment.body,
    reactions: reactionsJson(comment, url),
    performed_via_github_app: author.app ? appJson(repository.hub, author.app) : null,
  };
}

export const snakeCase = (name: string) => name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();

export function eventJson(event: TimelineEvent) {
  const { repository } = event.item;
  return {
    id: event.id,
    node_id: event.nodeId,
    url: `${apiUrl(repository)}/issues/events/${event.id}`,
    actor: userJson(repository.hub, event.actor),
    event: snakeCase(event.type.replace(/(Title)?Event$/, "")),
    commit_id: null,
    commit_url: null,
    created_at: event.createdAt,
    performed_via_github_app: null,
    ...eventDetailJson(event),
  };
}

function eventDetailJson(event: TimelineEvent): object {
  switch (event.type) {
    case "LabeledEvent":
    case "UnlabeledEvent":
      return { label: { name: event.label.name, color: event.label.color } };
    case "RenamedTitleEvent":
      return { rename: { from: event.from, to: event.to } };
    case "ClosedEvent":
      return { state_reason: event.stateReason };
    case "MergedEvent":
      return { commit_id: event.sha };
    case "ReviewDismissedEvent": {
      const state = event.previousState.toLowerCase();
      return { dismissed_review: { state, review_id: event.review.id, dismissal_message: event.message } };
    }
    default:
      return {};
  }
}
