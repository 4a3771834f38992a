import { pullJson } from "../json/pulls.ts";
import { reviewCommentJson, reviewJson } from "../json/reviews.ts";
import type { Account, Pull, Review, ReviewComment, Thread } from "../state/model.ts";
import { optionalText, requiredText, unprocessable } from "../state/refusal.ts";
import { type Anchor, followThread, locate } from "./threads.ts";
import { editText, newText, record, touch } from "./timeline.ts";

interface ReviewInput {
  event?: string;
  body?: string;
  commit_id?: string;
  comments?: (Anchor & { body: string })[];
}

const STATES: Record<string, Review["state"]> = {
  APPROVE: "APPROVED",
  REQUEST_CHANGES: "CHANGES_REQUESTED",
  COMMENT: "COMMENTED",
};

const commentText = (body: unknown) => requiredText("PullRequestReviewComment", "body", body);

/** Without an event the review stays pending. One bad anchor refuses all of it. */
export async function createReview(pull: Pull, author: Account, input: ReviewInput): Promise<Review> {
  const { git, hub } = pull.repository;
  const { event, commit_id: commit = pull.headSha, comments = [] } = input;
  const body = optionalText("PullRequestReview", "body", input.body);
  if (event) checkVerdict(pull, author, event, body !== "" || comments.length > 0);
  if (pull.reviews.some((review) => review.author === author && review.state === "PENDING")) {
    throw unprocessable("User can only have one pending review per pull request");
  }
  if (!wasInPull(pull, commit)) throw unprocessable("The commitOID is not part of the pull request");
  const files = commit === pull.headSha ? pull.files : await git.changes(pull.baseSha, commit);
  const located = comments.map((one) => ({
    place: locate(pull, commit, files, one),
    text: commentText(one.body),
  }));

  const review = pendingReview(pull, author, body, commit);
  for (const { place, text } of located) {
    const thread = hub.create<Thread>(place);
    await followThread(thread, pull.headSha);
    addToThread(thread, review, text);
    pull.threads.push(thread);
  }
  if (event) submitReview(review, event);
  return review;
}

function wasInPull({ repository, baseSha, headSha }: Pull, commit: string): boolean {
  const { history } = repository.git;
  return commit === headSha || (history.commits.has(commit) && !history.contains(baseSha, commit));
}

function checkVerdict(pull: Pull, author: Account, event: string, saysSomething: boolean): void {
  if (!STATES[event]) throw unprocessable(`Unknown event ${event}`);
  if (author === pull.author && event !== "COMMENT") {
    throw unprocessable(
      `Review Can not ${event === "APPROVE" ? "approve" : "request changes on"} your own pull request`,
    );
  }
  if (event !== "APPROVE" && !saysSomething) throw unprocessable("Review Body can't be blank");
}

function pendingReview(pull: Pull, author: Account, body: string, commit: string): Review {
  const review = pull.repository.hub.create<Review>({
    type: "PullRequestReview",
    ...newText(pull.repository, author, body),
    ...{ pull, commit, state: "PENDING", submittedAt: null },
  });
  pull.reviews.push(review);
  return review;
}

function addToThread(thread: Thread, review: Review, body: string): ReviewComment {
  const { repository, author } = review;
  const text = newText(repository, author, body);
  const comment = repository.hub.create<ReviewComment>({
    type: "PullRequestReviewComment",
    thread,
    review,
    ...text,
  });
  thread.comments.push(comment);
  return comment;
}

export function submitReview(review: Review, event: string, body = review.body): void {
  const { pull, author } = review;
  if (review.state !== "PENDING") throw unprocessable("Could not submit a review that is not pending");
  checkVerdict(pull, author, event, body !== "" || commentsOf(review).length > 0);
  Object.assign(review, { body, state: STATES[event], submittedAt: pull.repository.hub.now() });
  pull.reviewRequests = pull.reviewRequests.filter((request) => request.reviewer !== author);
  announceReview(review, author, "submitted");
  for (const comment of commentsOf(review)) announceComment(comment, author, "created");
}

/** As on GitHub, a reply arrives inside a review of its own, which has no body. */
export function reply(thread: Thread, author: Account, body: unknown): ReviewComment {
  const text = commentText(body);
  const review = pendingReview(thread.pull, author, "", thread.pull.headSha);
  const comment = addToThread(thread, review, text);
  submitReview(review, "COMMENT");
  return comment;
}

export function editReview(review: Review, editor: Account, body: unknown): void {
  const changes = editText(review, editor, requiredText("PullRequestReview", "body", body));
  if (changes && review.submittedAt) announceReview(review, editor, "edited", { changes });
}

export function dismissReview(review: Review, actor: Account, message: string | null): void {
  const previousState = review.state;
  if (previousState !== "APPROVED" && previousState !== "CHANGES_REQUESTED") {
    throw unprocessable(`Can not dismiss a ${previousState.toLowerCase()} pull request review`);
  }
  review.state = "DISMISSED";
  const sha = message === null ? review.pull.headSha : undefined;
  record(review.pull, actor, { type: "ReviewDismissedEvent", review, previousState, message, sha });
  announceReview(review, actor, "dismissed");
}

export function editReviewComment(comment: ReviewComment, editor: Account, body: unknown): void {
  const changes = editText(comment, editor, commentText(body));
  if (changes) announceComment(comment, editor, "edited", { changes });
}

export function deleteReviewComment(comment: ReviewComment, actor: Account): void {
  const { thread } = comment;
  announceComment(comment, actor, "deleted");
  thread.comments = thread.comments.filter((other) => other !== comment);
  thread.pull.threads = thread.pull.threads.filter((other) => other.comments.length > 0);
  comment.repository.hub.nodes.delete(comment.nodeId);
}

export function reviewCommentsOf(pull: Pull): ReviewComment[] {
  return pull.threads.flatMap((thread) => thread.comments).sort((one, other) => one.id - other.id);
}

export function commentsOf(review: Review): ReviewComment[] {
  return reviewCommentsOf(review.pull).filter((comment) => comment.review === review);
}

/** A pending review and its comments show only to their author. */
export function visibleTo(account: Account | undefined): (subject: Review | ReviewComment) => boolean {
  return (subject) =>
    subject.author === account || ("review" in subject ? subject.review : subject).state !== "PENDING";
}

function announceReview(review: Review, actor: Account, action: string, extra: object = {}): void {
  const { pull, repository } = review;
  touch(pull);
  // Webhooks spell the state in lower case, unlike REST.
  const subject = () => ({
    ...reviewJson(review),
    body: review.body || null,
    state: review.state.toLowerCase(),
  });
  const payload = () => ({ action, review: subject(), pull_request: pullJson(pull), ...extra });
  repository.hub.emit("webhook", "pull_request_review", payload, actor, repository);
}

function announceComment(comment: ReviewComment, actor: Account, action: string, extra: object = {}): void {
  const { pull } = comment.thread;
  touch(pull);
  const payload = () => ({
    action,
    comment: reviewCommentJson(comment),
    pull_request: pullJson(pull),
    ...extra,
  });
  pull.repository.hub.emit("webhook", "pull_request_review_comment", payload, actor, pull.repository);
}
