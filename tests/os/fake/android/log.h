/* The part of Android's header that the layer uses. */
#ifndef SB_TESTS_FAKE_LOG_H
#define SB_TESTS_FAKE_LOG_H

enum {
    ANDROID_LOG_WARN = 5
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier): Android's name */
int __android_log_write(int priority, const char *tag, const char *text);

#endif
