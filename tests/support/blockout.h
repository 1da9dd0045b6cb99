// Small glTF levels made of the built-in shapes, and their import. In their text, ' stands for ".
#pragma once

#include "support/played.h"

// Node fields for a unit cube, a unit square facing up, and a sphere of diameter 1.
#define CUBE "'mesh':0"
#define SQUARE "'mesh':1"
#define BALL "'mesh':2"
#define LENS "'camera':0"
#define BULB "'extensions':{'KHR_lights_punctual':{'light':0}}"
// An animation that carries a node from the origin 4 m along X in two seconds.
#define SLIDE(name, node) \
    "{'name':'" name "','samplers':[{'input':6,'output':7}]," \
    "'channels':[{'sampler':0,'target':{'node':" #node ",'path':'translation'}}]}"

// Writes a .gltf in the scratch folder, with shapes.bin in the folder above it. `animations` may be NULL.
const char *blockout(const char *name, const char *roots, const char *nodes, const char *animations);
// Imports the model to $SCRATCH/imported.jsonl, and plays the first frame.
const Scene *play_imported(const char *model, const char *options);
// What that printed, warnings included.
const char *import_output(void);
