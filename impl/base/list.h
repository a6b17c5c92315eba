// An intrusive list whose head is one pointer, so that zeroed memory is an empty list.
#pragma once

#include <stddef.h>

typedef struct list_node {
    struct list_node *next, **from; // *from is the pointer that leads here
} list_node;

static inline void list_push(list_node **head, list_node *node) {
    node->next = *head;
    node->from = head;
    if (*head)
        (*head)->from = &node->next;
    *head = node;
}

static inline void list_remove(list_node *node) {
    *node->from = node->next;
    if (node->next)
        node->next->from = node->from;
}
