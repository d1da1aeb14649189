package io.flussnative.hdfs;

import java.io.File;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Takes a folder, the name node's port, and a Kerberos principal if HDFS is to ask for one. It
 * leaves in the folder what clients need: core-site.xml last, after krb5.conf and hdfs.keytab.
 */
public final class HdfsMain {
    private HdfsMain() {}

    public static void main(String[] args) throws Exception {
        Path dir = Path.of(args[0]);
        Configuration clients = new Configuration(false);
        Configuration servers = new Configuration();
        if (args.length > 2) {
            secure(dir, args[2], clients, servers);
        }
        clients.set("dfs.replication", "1");
        clients.forEach(it -> servers.set(it.getKey(), it.getValue()));
        UserGroupInformation.setConfiguration(servers);
        new MiniDFSCluster.Builder(servers, dir.resolve("data").toFile())
                .nameNodePort(Integer.parseInt(args[1]))
                .build()
                .waitActive();
        Path partial = dir.resolve("core-site.partial");
        try (OutputStream out = Files.newOutputStream(partial)) {
            clients.writeXml(out);
        }
        Files.move(partial, dir.resolve("core-site.xml"));
        Thread.currentThread().join();
    }

    private static void secure(
            Path dir, String principal, Configuration clients, Configuration servers)
            throws Exception {
        MiniKdc kdc =
                new MiniKdc(
                        MiniKdc.createConf(), Files.createDirectories(dir.resolve("kdc")).toFile());
        kdc.start();
        File keytab = dir.resolve("hdfs.keytab").toFile();
        kdc.createPrincipal(keytab, principal.replaceFirst("@.*", ""), "HTTP/localhost");
        Files.copy(kdc.getKrb5conf().toPath(), dir.resolve("krb5.conf"));

        clients.set("hadoop.security.authentication", "kerberos");
        clients.set("dfs.namenode.kerberos.principal", principal);
        clients.set("dfs.data.transfer.protection", "integrity");
        servers.set("dfs.datanode.kerberos.principal", principal);
        servers.set(
                "dfs.web.authentication.kerberos.principal", "HTTP/localhost@" + kdc.getRealm());
        for (String server : List.of("namenode", "datanode")) {
            servers.set("dfs." + server + ".keytab.file", keytab.getPath());
        }
        servers.set("dfs.block.access.token.enable", "true");
        // Otherwise a data node starts only as root, or with certificates for its web pages.
        servers.set("ignore.secure.ports.for.testing", "true");
    }
}
