/* A small hotel's bookings, in a list. Each argument is a command: a letter and three digits. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOMS = 3, LAST_DAY = 9 };

struct booking {
    int guest, room, first, last;
    struct booking *next;
};

static struct booking *bookings;
static int takings;

static struct booking *find_guest(int guest)
{
    struct booking *booking = bookings;
    while (booking && booking->guest != guest)
        booking = booking->next;
    return booking;
}

static int is_free(int room, int first, int last)
{
    for (const struct booking *other = bookings; other; other = other->next)
        if (other->room == room && other->first <= last && first <= other->last)
            return 0;
    return 1;
}

static int price(const struct booking *booking)
{
    int total = 0;
    for (int day = booking->first; day <= booking->last; day++) {
        total += 50 + 10 * booking->room;
        if (day == 5 || day == 6)
            total += 15;
    }
    if (booking->last - booking->first >= 3)
        total -= total / 10;
    return total;
}

static void insert(struct booking *booking)
{
    struct booking **link = &bookings;
    while (*link && (*link)->first <= booking->first)
        link = &(*link)->next;
    booking->next = *link;
    *link = booking;
}

static void drop(struct booking *booking)
{
    struct booking **link = &bookings;
    while (*link != booking)
        link = &(*link)->next;
    *link = booking->next;
    free(booking);
}

static const char *book(int guest, int first, int last)
{
    if (first < 1 || last < first)
        return "bad dates";
    if (find_guest(guest))
        return "already booked";
    for (int room = 1; room <= ROOMS; room++) {
        if (!is_free(room, first, last))
            continue;
        struct booking *booking = malloc(sizeof *booking);
        *booking = (struct booking){guest, room, first, last, NULL};
        insert(booking);
        printf("room %d: ", room);
        return "booked";
    }
    return "full";
}

static const char *cancel(struct booking *booking, int today)
{
    if (today > booking->first)
        return "too late";
    if (booking->first - today < 2)
        takings += price(booking) / 2;
    drop(booking);
    return "cancelled";
}

static const char *extend(struct booking *booking, int days)
{
    const int last = booking->last + days;
    if (days == 0 || last > LAST_DAY || !is_free(booking->room, booking->last + 1, last))
        return "refused";
    booking->last = last;
    return "extended";
}

static const char *leave(struct booking *booking, int today)
{
    if (today < booking->first)
        return "not here yet";
    if (today < booking->last)
        booking->last = today;
    takings += price(booking);
    drop(booking);
    return "paid";
}

static const char *obey(char letter, int guest, int a, int b)
{
    struct booking *booking = find_guest(guest);
    if (letter == 'b')
        return book(guest, a, b);
    if (!booking)
        return "unknown guest";
    switch (letter) {
    case 'c':
        return cancel(booking, a);
    case 'e':
        return extend(booking, a);
    case 'l':
        return leave(booking, a);
    default:
        return "unknown command";
    }
}

int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        const char *word = words[i];
        if (strlen(word) != 4)
            break;
        puts(obey(word[0], word[1] - '0', word[2] - '0', word[3] - '0'));
    }
    for (const struct booking *booking = bookings; booking; booking = booking->next)
        printf("guest %d in room %d owes %d\n", booking->guest, booking->room, price(booking));
    printf("takings %d\n", takings);
    return 0;
}
