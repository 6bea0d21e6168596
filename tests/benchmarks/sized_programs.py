"""Code that branches on every item. Each function returns True on all lists of ints, or on all text."""


def sort_by_insertion(items: list[int]) -> bool:
    items = list(items)
    for end in range(1, len(items)):
        while end and items[end] < items[end - 1]:
            items[end - 1], items[end] = items[end], items[end - 1]
            end -= 1
    return all(items[at] <= items[at + 1] for at in range(len(items) - 1))


def second_largest(items: list[int]) -> bool:
    first = second = 0
    for item in items:
        if item > first:
            first, second = item, first
        elif item > second:
            second = item
    return second <= first and all(item <= second or item == first for item in items)


def partition(items: list[int]) -> bool:
    small, large = [], []
    for item in items:
        if item < 0:
            small.append(item)
        else:
            large.append(item)
    return len(small) + len(large) == len(items) and all(item < 0 for item in small)


def longest_run(items: list[int]) -> bool:
    longest = run = 0
    for at, item in enumerate(items):
        if at and item == items[at - 1]:
            run += 1
        else:
            run = 1
        if run > longest:
            longest = run
    return longest <= len(items)


def run_lengths(text: str) -> bool:
    runs = []
    for character in text:
        if runs and runs[-1][0] == character:
            runs[-1] = character, runs[-1][1] + 1
        else:
            runs.append((character, 1))
    return sum(count for _, count in runs) == len(text)


def brackets(text: str) -> bool:
    depth = 0
    for character in text:
        if character == "(":
            depth += 1
        elif character == ")":
            depth -= 1
    return depth <= len(text)


def escape(text: str) -> bool:
    escaped = ""
    for character in text:
        if character == "\n":
            escaped += "\\n"
        else:
            escaped += character
    return "\n" not in escaped
