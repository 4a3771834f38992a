import { entryOf } from "../domain/merge-queue.ts";
import { issuesClosedBy } from "../domain/references.ts";
import { visibleTo } from "../domain/reviews.ts";
import { mergeState, opinions, queueMethod, reviewDecision } from "../domain/rules.ts";
import type { Pull, QueueEntry } from "../state/model.ts";
import { commitIn, refIn } from "./git.ts";
import { itemFields } from "./issues.ts";
import { actor, connection, mayRead, type Resolvers } from "./resolvers.ts";

const CHANGE_TYPES = {
  added: "ADDED",
  removed: "DELETED",
  modified: "MODIFIED",
  renamed: "RENAMED",
  changed: "CHANGED",
};

const pull: Resolvers<Pull> = {
  ...(itemFields as Resolvers<Pull>),
  isDraft: "draft",
  headRefName: "headRef",
  headRefOid: "headSha",
  baseRefName: "baseRef",
  baseRefOid: "baseSha",
  baseRepository: "repository",
  baseRef: ({ repository, baseRef }, _, context) => refIn(context, repository, `refs/heads/${baseRef}`),
  headRef: ({ headRepository, headRef }, _, context) =>
    headRepository.deleted ? null : refIn(context, headRepository, `refs/heads/${headRef}`),
  headRepository: ({ headRepository }) => (headRepository.deleted ? null : headRepository),
  headRepositoryOwner: ({ headRepository }) => actor(headRepository.owner),
  isCrossRepository: ({ headRepository, repository }) => headRepository !== repository,
  maintainerCanModify: () => false,
  autoMergeRequest: () => null,

  merged: ({ merge }) => merge !== undefined,
  mergedAt: ({ merge }) => merge?.at,
  mergedBy: ({ merge }) => actor(merge?.by),
  mergeCommit: ({ repository, merge }) => commitIn(repository, merge?.sha),
  mergeable: ({ state, mergeable }) => {
    if (state === "closed" || mergeable === null) return "UNKNOWN";
    return mergeable ? "MERGEABLE" : "CONFLICTING";
  },
  // DRAFT is deprecated in favour of `isDraft`, so nothing may rely on it.
  mergeStateStatus: (source) => mergeState({ ...source, draft: false }).toUpperCase(),
  isMergeQueueEnabled: (source) => queueMethod(source) !== undefined,
  isInMergeQueue: (source) => entryOf(source) !== undefined,
  mergeQueueEntry: entryOf,
  closingIssuesReferences: (source, args) => connection(issuesClosedBy(source), args),

  changedFiles: ({ files }) => files.length,
  additions: ({ files }) => files.reduce((sum, file) => sum + file.additions, 0),
  deletions: ({ files }) => files.reduce((sum, file) => sum + file.deletions, 0),
  files: ({ files }, args) =>
    connection(
      files.map((file) => ({ ...file, changeType: CHANGE_TYPES[file.status] })),
      args,
    ),
  commits: ({ repository, baseSha, headSha }, args, context) => {
    mayRead(context, repository, "contents");
    const commits = repository.git.history.between(baseSha, headSha);
    return connection(
      commits.map(({ sha }) => ({ commit: commitIn(repository, sha) })),
      args,
    );
  },
  statusCheckRollup: ({ repository, headSha: sha }) =>
    [...repository.checkRuns, ...repository.statuses].some((check) => check.sha === sha)
      ? { repository, sha }
      : null,

  reviewDecision,
  reviewRequests: ({ reviewRequests }, args) =>
    connection(
      reviewRequests.map(({ reviewer, asCodeOwner }) => ({
        asCodeOwner,
        requestedReviewer: actor(reviewer),
      })),
      args,
    ),
  reviews: ({ reviews }, args, { viewer }) => {
    const chosen = reviews
      .filter(visibleTo(viewer.account))
      .filter(
        ({ state, author }) =>
          (args.states?.includes(state) ?? true) && author.login === (args.author ?? author.login),
      );
    return connection(chosen, args);
  },
  latestOpinionatedReviews: (source, args) => connection(opinions(source, args.writersOnly), args),
  reviewThreads: ({ threads }, args, { viewer }) =>
    connection(
      threads.filter(({ comments }) => comments.some(visibleTo(viewer.account))),
      args,
    ),
};

const queueEntry: Resolvers<QueueEntry> = {
  id: "nodeId",
  enqueuedAt: "enqueuedAt",
  enqueuer: "enqueuer",
  pullRequest: "pull",
  state: ({ group }) => (group ? "AWAITING_CHECKS" : "QUEUED"),
  position: (entry) => entry.pull.repository.queue.indexOf(entry) + 1,
  headCommit: (entry) => commitIn(entry.pull.repository, entry.group?.sha),
  baseCommit: (entry) => commitIn(entry.pull.repository, entry.group?.baseSha),
};

export const pullTypes = { PullRequest: pull, MergeQueueEntry: queueEntry };
