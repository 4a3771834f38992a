import type { Comment, Item, Repository, Review, ReviewComment } from "../state/model.ts";

export const fullName = (repository: Repository) => `${repository.owner.login}/${repository.name}`;
export const apiUrl = (repository: Repository) => `${repository.hub.url}/repos/${fullName(repository)}`;
export const webUrl = (repository: Repository) => `${repository.hub.url}/${fullName(repository)}`;

export function pageUrl(subject: Item | Comment | Review | ReviewComment): string {
  switch (subject.type) {
    case "Issue":
      return `${webUrl(subject.repository)}/issues/${subject.number}`;
    case "PullRequest":
      return `${webUrl(subject.repository)}/pull/${subject.number}`;
    case "IssueComment":
      return `${pageUrl(subject.item)}#issuecomment-${subject.id}`;
    case "PullRequestReview":
      return `${pageUrl(subject.pull)}#pullrequestreview-${subject.id}`;
    case "PullRequestReviewComment":
      return `${pageUrl(subject.thread.pull)}#discussion_r${subject.id}`;
  }
}

/** The many `*_url` fields that GitHub's schemas require: `name` or `name:path`, under one address. */
export function links(base: string, entries: string): Record<string, string> {
  const pairs = entries.split(/\s+/).map((entry) => entry.split(":"));
  return Object.fromEntries(pairs.map(([name, path = name]) => [`${name}_url`, `${base}/${path}`]));
}

export const encodePath = (path: string) => path.split("/").map(encodeURIComponent).join("/");
