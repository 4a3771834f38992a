import { issuesClosedBy } from "../domain/references.ts";
import type { TimelineEvent } from "../state/model.ts";
import { commitIn } from "./git.ts";
import { actor, type Resolvers } from "./resolvers.ts";

type Fields<Type extends TimelineEvent["type"]> = Resolvers<TimelineEvent & { type: Type }>;

const event = {
  id: "nodeId",
  createdAt: "createdAt",
  actor: (source: TimelineEvent) => actor(source.actor),
} satisfies Resolvers<TimelineEvent>;

const labeled: Fields<"LabeledEvent"> = { ...event, label: "label" };
const renamed: Fields<"RenamedTitleEvent"> = { ...event, previousTitle: "from", currentTitle: "to" };
const closed: Fields<"ClosedEvent"> = {
  ...event,
  closer: "closer",
  stateReason: ({ stateReason }) => stateReason?.toUpperCase(),
};
const merged: Fields<"MergedEvent"> = { ...event, commit: ({ item, sha }) => commitIn(item.repository, sha) };

const crossReferenced: Fields<"CrossReferencedEvent"> = {
  ...event,
  source: "source",
  target: "item",
  referencedAt: "createdAt",
  isCrossRepository: ({ source, item }) => source.repository !== item.repository,
  willCloseTarget: ({ source, item }) =>
    source.type === "PullRequest" &&
    source.state === "open" &&
    issuesClosedBy(source).some((issue) => issue === item),
};

const dismissed: Fields<"ReviewDismissedEvent"> = {
  ...event,
  databaseId: "id",
  review: "review",
  previousReviewState: "previousState",
  dismissalMessage: "message",
  // Set when a push dismissed the review, which leaves no message.
  pullRequestCommit: ({ item, sha }) => (sha ? { commit: commitIn(item.repository, sha) } : null),
};

const dequeued: Fields<"RemovedFromMergeQueueEvent"> = {
  ...event,
  reason: "reason",
  beforeCommit: ({ item, sha }) => commitIn(item.repository, sha),
};

export const timelineTypes = {
  LabeledEvent: labeled,
  UnlabeledEvent: labeled,
  RenamedTitleEvent: renamed,
  ClosedEvent: closed,
  ReopenedEvent: event,
  MergedEvent: merged,
  CrossReferencedEvent: crossReferenced,
  ReviewDismissedEvent: dismissed,
  ReadyForReviewEvent: event,
  ConvertToDraftEvent: event,
  AddedToMergeQueueEvent: event,
  RemovedFromMergeQueueEvent: dequeued,
};
