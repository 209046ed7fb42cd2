#pragma once

enum Handle { EVENT, SAMPLER };

inline bool is_balanced(int created, int destroyed)
{
    return created == destroyed;
}
