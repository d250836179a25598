/* Drops a file on an X11 window, as a file manager does (the XDND protocol, version 5).
 *   drop WINDOW URI */
#include <X11/Xatom.h>
#include <X11/Xlib.h>
#include <stdlib.h>
#include <string.h>

static Display *display;
static Window source, target;

static Atom atom(const char *name) { return XInternAtom(display, name, False); }

static void tell(const char *what, long b, long c, long d, long e) {
    XEvent event = {.xclient = {.type = ClientMessage, .window = target, .message_type = atom(what), .format = 32,
                                .data.l = {source, b, c, d, e}}};
    XSendEvent(display, target, False, NoEventMask, &event);
}

int main(int argc, char **argv) {
    if (argc != 3 || !(display = XOpenDisplay(NULL))) return 2;
    source = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    target = strtoul(argv[1], NULL, 0);
    XSetSelectionOwner(display, atom("XdndSelection"), source, CurrentTime);
    tell("XdndEnter", 5L << 24, atom("text/uri-list"), None, None);
    tell("XdndPosition", 0, 20 << 16 | 20, CurrentTime, atom("XdndActionCopy"));
    for (XEvent event;;) {
        XNextEvent(display, &event);
        if (event.type == SelectionRequest) {
            XSelectionRequestEvent *asked = &event.xselectionrequest;
            XChangeProperty(display, asked->requestor, asked->property, asked->target, 8, PropModeReplace,
                            (unsigned char *)argv[2], strlen(argv[2]));
            XEvent answer = {.xselection = {.type = SelectionNotify, .requestor = asked->requestor,
                                            .selection = asked->selection, .target = asked->target,
                                            .property = asked->property, .time = asked->time}};
            XSendEvent(display, asked->requestor, False, NoEventMask, &answer);
            tell("XdndDrop", 0, CurrentTime, 0, 0);
        } else if (event.type == ClientMessage && event.xclient.message_type == atom("XdndFinished")) {
            /* The lowest bit says whether the drop was accepted. */
            return !(event.xclient.data.l[1] & 1);
        }
    }
}
