# For engine.c. Beside the program it leaves an object file, which init must not try to start.

CC = x86_64-w64-mingw32-gcc
EXE = engine

$(EXE): engine.o
	$(CC) -o $(EXE) engine.o
