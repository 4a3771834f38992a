import { type FileDiff, followLine } from "../git/diff.ts";
import { pullJson } from "../json/pulls.ts";
import { reviewCommentJson } from "../json/reviews.ts";
import type { Account, Pull, Thread } from "../state/model.ts";
import { unprocessable } from "../state/refusal.ts";

export interface Anchor {
  path: string;
  line?: number;
  side?: Thread["side"];
  start_line?: number;
  start_side?: Thread["side"];
  position?: number;
  subject_type?: "line" | "file";
}

type Place = Omit<Thread, "id" | "nodeId">;

/** Finds an inline comment's place in the diff, or refuses it without saying which comment it was. */
export function locate(pull: Pull, commit: string, files: FileDiff[], anchor: Anchor): Place {
  const file = files.find(({ path }) => path === anchor.path);
  if (!file) throw unprocessable("Path could not be resolved");
  const place = anchor.subject_type === "file" ? WHOLE_FILE : locateLines(file, anchor);
  return {
    type: "PullRequestReviewThread",
    pull,
    path: file.path,
    ...place,
    originalCommit: commit,
    originalLine: place.line,
    originalStartLine: place.startLine,
    outdated: false,
    resolvedBy: null,
    comments: [],
  };
}

const WHOLE_FILE = { side: "RIGHT" as const, line: null, startLine: null, position: 1, diffHunk: "" };

function locateLines(file: FileDiff, anchor: Anchor) {
  const { side = "RIGHT", start_side = side, start_line, line: number, position } = anchor;
  for (const { header, lines } of file.hunks) {
    const end = lines.findIndex((line) => (number ? line[side] === number : line.position === position));
    const last = lines[end];
    if (!last) continue;
    const before = lines.slice(0, end);
    if (start_line !== undefined && !before.some((line) => line[start_side] === start_line)) {
      throw unprocessable("Pull request review thread start line must be part of the same hunk as the line.");
    }
    const actualSide = last[side] === undefined ? "LEFT" : side;
    return {
      side: actualSide,
      line: last[actualSide] ?? null,
      startLine: start_line ?? null,
      position: last.position,
      diffHunk: [header, ...before.map((line) => line.text), last.text].join("\n"),
    };
  }
  throw unprocessable("Line could not be resolved");
}

/** Moves the thread with its lines, or marks it outdated if they changed. */
export async function followThread(thread: Thread, head: string): Promise<void> {
  const { originalCommit, originalLine, originalStartLine } = thread;
  if (originalLine === null || thread.side === "LEFT") return;
  const changes = originalCommit === head ? [] : await thread.pull.repository.git.diff(originalCommit, head);
  const file = changes.find(({ path, previousPath }) => (previousPath ?? path) === thread.path);
  const first = originalStartLine ?? originalLine;
  const lines = Array.from({ length: originalLine - first + 1 }, (_, index) =>
    followLine(file, first + index),
  );
  thread.outdated = lines.includes(null) || file?.status === "renamed";
  thread.line = thread.outdated ? null : (lines.at(-1) ?? null);
  thread.startLine = thread.outdated || originalStartLine === null ? null : (lines[0] ?? null);
}

export function setResolved(thread: Thread, actor: Account, resolved: boolean): void {
  if ((thread.resolvedBy !== null) === resolved) return;
  thread.resolvedBy = resolved ? actor : null;
  const payload = () => ({
    action: resolved ? "resolved" : "unresolved",
    thread: { node_id: thread.nodeId, comments: thread.comments.map(reviewCommentJson) },
    pull_request: pullJson(thread.pull),
  });
  const { repository } = thread.pull;
  repository.hub.emit("webhook", "pull_request_review_thread", payload, actor, repository);
}
