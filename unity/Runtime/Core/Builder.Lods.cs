using System;
using System.Linq;
using System.Numerics;
using Sinew.Native;

namespace Sinew.Core
{
    public sealed unsafe partial class Builder
    {
        /// <summary>All the character's levels, from LOD 0.</summary>
        Level[] MakeLevels(Level full, float share)
        {
            var made = Simplify(full, settings.levels, share);
            var levels = settings.replaceFullMesh ? made.Skip(settings.splitHead ? 1 : 0).ToArray() : settings.splitHead ? made : made.Prepend(full).ToArray();
            for (int lod = 0; lod < levels.Length; lod++)
                foreach (var piece in levels[lod].Pieces) (piece.Lod, piece.Name) = (lod, LodNames.At(piece.Name, lod));
            rig.MadeLods = true;
            return levels;
        }

        /// <summary>With Split Head, the first is the full mesh.</summary>
        Level[] Simplify(Level level, LevelSettings[] wanted, float share)
        {
            using var job = Run(share, (pins, started) =>
            {
                var options = new SinewLodOptions
                {
                    size = (nuint)sizeof(SinewLodOptions),
                    level_count = (nuint)wanted.Length,
                    split_head = settings.splitHead ? 1u : 0,
                    levels = pins.Array(Array.ConvertAll(wanted, own => new SinewLevel
                    {
                        size = (nuint)sizeof(SinewLevel),
                        triangle_count = (nuint)own.triangles,
                        influences = (uint)own.influences,
                        drop_fingers = own.dropFingers ? 1u : 0,
                        drop_twist = own.dropTwist ? 1u : 0,
                        drop_face = own.dropFace ? 1u : 0,
                    })),
                };
                return Api.sinew_lods_start(context.Raw, level.Describe(pins, Matrix4x4.Identity, rig.Joints), level.Surface(pins, false), &options, started);
            });
            rig.Report.AddWarnings(job);
            return Enumerable.Range(0, (int)job.Summary.copy_count).Select(index => Adopt(new MeshCopy(job, index, level), level)).ToArray();
        }

        Level Adopt(MeshCopy copy, Level source)
        {
            if (source.Pieces.SelectMany(piece => piece.Submeshes).Any(submesh => submesh.Corners == 0))
                rig.Report.Add(Severity.Warning, "Lines and points are left out of meshes that Sinew changes.");
            var level = new Level(copy.Pieces);
            level.KeepWeights();
            return level;
        }
    }
}
