// Makes a longer run of a program that is linked with --wrap=main.
#ifndef REPEAT
#define REPEAT 1
#endif

// NOLINTBEGIN(bugprone-reserved-identifier)
int __real_main(int argc, char **argv);

int __wrap_main(int argc, char **argv) {
  int status = 0;
  for (int i = 0; i < REPEAT && !status; i++)
    status = __real_main(argc, argv);
  return status;
}
// NOLINTEND(bugprone-reserved-identifier)
