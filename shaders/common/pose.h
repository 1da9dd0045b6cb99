// A light policy's decisions on a map whose light has moved.
#ifndef COMMON_POSE_H
#define COMMON_POSE_H

#define POSE_FOLLOW 0u // as in the engine: the map takes the new pose uncached, and is drawn again in the next frame
#define POSE_TAKE 1u   // it takes the new pose, and is cached at once
#define POSE_KEEP 2u   // it keeps its pose and its pages

#endif
