import { canWrite } from "../domain/access.ts";
import { commentsOf, visibleTo } from "../domain/reviews.ts";
import type { Review, ReviewComment, Thread } from "../state/model.ts";
import { commitIn } from "./git.ts";
import { textFields } from "./issues.ts";
import { actor, connection, type Resolvers } from "./resolvers.ts";

const review: Resolvers<Review> = {
  ...textFields,
  state: "state",
  submittedAt: "submittedAt",
  publishedAt: "submittedAt",
  pullRequest: "pull",
  commit: ({ repository, commit }) => commitIn(repository, commit),
  comments: (source, args) => connection(commentsOf(source), args),
  authorCanPushToRepository: ({ repository, author }) => canWrite(repository, author),
};

const thread: Resolvers<Thread> = {
  id: "nodeId",
  path: "path",
  line: "line",
  originalLine: "originalLine",
  originalStartLine: "originalStartLine",
  diffSide: "side",
  isOutdated: "outdated",
  pullRequest: "pull",
  // For a single line, GitHub repeats it here.
  startLine: ({ startLine, line }) => startLine ?? line,
  subjectType: ({ originalLine }) => (originalLine === null ? "FILE" : "LINE"),
  isResolved: ({ resolvedBy }) => resolvedBy !== null,
  resolvedBy: ({ resolvedBy }) => actor(resolvedBy),
  comments: ({ comments }, args, { viewer }) => connection(comments.filter(visibleTo(viewer.account)), args),
};

const comment: Resolvers<ReviewComment> = {
  ...textFields,
  pullRequestReview: "review",
  state: (source) => (source.review.submittedAt ? "SUBMITTED" : "PENDING"),
  publishedAt: (source) => source.review.submittedAt,
  path: (source) => source.thread.path,
  line: (source) => source.thread.line,
  startLine: (source) => source.thread.startLine,
  originalLine: (source) => source.thread.originalLine,
  diffHunk: (source) => source.thread.diffHunk,
  outdated: (source) => source.thread.outdated,
  originalCommit: (source) => commitIn(source.repository, source.thread.originalCommit),
  replyTo: (source) => (source.thread.comments[0] === source ? null : source.thread.comments[0]),
};

export const reviewTypes = {
  PullRequestReview: review,
  PullRequestReviewThread: thread,
  PullRequestReviewComment: comment,
};
