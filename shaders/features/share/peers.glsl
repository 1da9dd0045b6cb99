// Reaches the other configurations of a replay.

SHARED_ARRAY(TargetArray, Target, 8);

#define TARGET_OF(index) AS(TargetArray, u.sharing.targets).at[index]
#define ROLE(index, kind) u.sharing.peers.at[index].roles[kind]

// Followers and their leader have the same requests, in the same order.
uint slot_of_request(uint peer, uint request) {
    return AS(RequestArray, TARGET_OF(peer).queue_items[QUEUE_REQUESTS]).at[request].slot;
}
