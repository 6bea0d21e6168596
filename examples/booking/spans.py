def merge(spans):
    """The same time as the spans cover, in order, with those that overlap or touch joined."""
    merged = []
    for low, high in sorted(spans):
        if merged and low <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], high)
        else:
            merged.append([low, high])
    return merged


def free_hours(spans):
    return 24 - sum(high - low for low, high in spans)
