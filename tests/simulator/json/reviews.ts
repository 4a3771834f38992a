import type { Review, ReviewComment } from "../state/model.ts";
import { reactionsJson, textJson } from "./issues.ts";
import { hrefs } from "./pulls.ts";
import { apiUrl, pageUrl } from "./urls.ts";

export function reviewJson(review: Review) {
  const { created_at: _created, updated_at: _updated, ...shared } = textJson(review);
  const pullUrl = `${apiUrl(review.repository)}/pulls/${review.pull.number}`;
  return {
    ...shared,
    body: review.body,
    state: review.state,
    commit_id: review.commit,
    ...(review.submittedAt && { submitted_at: review.submittedAt }),
    html_url: pageUrl(review),
    pull_request_url: pullUrl,
    _links: hrefs({ html: pageUrl(review), pull_request: pullUrl }),
  };
}

export function reviewCommentJson(comment: ReviewComment) {
  const { thread, repository } = comment;
  const url = `${apiUrl(repository)}/pulls/comments/${comment.id}`;
  const pullUrl = `${apiUrl(repository)}/pulls/${thread.pull.number}`;
  return {
    ...textJson(comment),
    url,
    html_url: pageUrl(comment),
    pull_request_url: pullUrl,
    _links: hrefs({ self: url, html: pageUrl(comment), pull_request: pullUrl }),
    pull_request_review_id: comment.review.id,
    ...(thread.comments[0] !== comment && { in_reply_to_id: thread.comments[0]?.id }),
    body: comment.body,
    path: thread.path,
    diff_hunk: thread.diffHunk,
    subject_type: thread.originalLine === null ? "file" : "line",
    commit_id: thread.outdated ? thread.originalCommit : thread.pull.headSha,
    original_commit_id: thread.originalCommit,
    position: thread.position,
    original_position: thread.position,
    side: thread.side,
    line: thread.line,
    original_line: thread.originalLine,
    start_side: thread.originalStartLine === null ? null : thread.side,
    start_line: thread.startLine,
    original_start_line: thread.originalStartLine,
    reactions: reactionsJson(comment, url),
  };
}
