package io.flussnative.cluster.child;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** Runs the main class named by the first argument for as long as the parent process lives. */
public final class ServerMain {
    private ServerMain() {}

    public static void main(String[] args) throws ReflectiveOperationException {
        haltWithParent(() -> {});
        Class.forName(args[0])
                .getMethod("main", String[].class)
                .invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
    }

    /** The system closes our standard input however the parent ends, even by SIGKILL. */
    static void haltWithParent(Runnable lastAct) {
        Thread watcher =
                new Thread(
                        () -> {
                            try {
                                System.in.transferTo(OutputStream.nullOutputStream());
                                lastAct.run();
                            } catch (IOException e) {
                                e.printStackTrace();
                            } finally {
                                Runtime.getRuntime().halt(1);
                            }
                        },
                        "parent-watcher");
        watcher.setDaemon(true);
        watcher.start();
    }
}
