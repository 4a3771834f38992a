import { commentJson, issueJson } from "../json/issues.ts";
import type { Account, Comment, Item, Reaction, Text } from "../state/model.ts";
import { invalid, requiredText } from "../state/refusal.ts";
import { crossReference } from "./references.ts";
import { editText, newText, touch } from "./timeline.ts";

export function addComment(item: Item, author: Account, body: unknown): Comment {
  const text = newText(item.repository, author, requiredText("IssueComment", "body", body));
  const comment = item.repository.hub.create<Comment>({ type: "IssueComment", item, ...text });
  item.comments.push(comment);
  crossReference(item, author, comment.body);
  announceComment(comment, author, "created");
  return comment;
}

export function editComment(comment: Comment, editor: Account, body: unknown): void {
  const changes = editText(comment, editor, requiredText("IssueComment", "body", body));
  if (!changes) return;
  crossReference(comment.item, editor, comment.body);
  announceComment(comment, editor, "edited", { changes });
}

export function deleteComment(comment: Comment, actor: Account): void {
  comment.item.comments = comment.item.comments.filter((other) => other !== comment);
  comment.repository.hub.nodes.delete(comment.nodeId);
  announceComment(comment, actor, "deleted");
}

function announceComment(comment: Comment, actor: Account, action: string, extra: object = {}): void {
  const { item, repository } = comment;
  touch(item);
  const payload = () => ({ action, issue: issueJson(item), comment: commentJson(comment), ...extra });
  repository.hub.emit("webhook", "issue_comment", payload, actor, repository);
}

/** REST's names by GraphQL's. */
export const REACTIONS: Record<string, string> = {
  THUMBS_UP: "+1",
  THUMBS_DOWN: "-1",
  LAUGH: "laugh",
  CONFUSED: "confused",
  HEART: "heart",
  HOORAY: "hooray",
  EYES: "eyes",
  ROCKET: "rocket",
};

/** Reacting twice returns the first reaction. No webhook is sent. */
export function react(subject: Text, author: Account, content: string): Reaction {
  if (!Object.values(REACTIONS).includes(content))
    throw invalid("Reaction", { field: "content", code: "invalid" });
  const existing = subject.reactions.find((other) => other.author === author && other.content === content);
  if (existing) return existing;
  const { hub } = subject.repository;
  const reaction = hub.create<Reaction>({ type: "Reaction", content, author, createdAt: hub.now() });
  subject.reactions.push(reaction);
  return reaction;
}
